"""The `check` command, where it holds a bank against documents."""
