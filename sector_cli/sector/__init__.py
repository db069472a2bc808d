"""Sector: extraction and comparison of sentences. It knows nothing of banks or files."""
