"""The `run` command: scoring and gates, a rolling baseline, asking again, and the history."""
