"""Comparisons, gates and statistics: pure functions on results."""
