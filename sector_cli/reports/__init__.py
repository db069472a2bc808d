"""A result, shown to people and to CI systems."""
