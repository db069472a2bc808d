"""Unicode-safe words, sentences, items and numbers."""
