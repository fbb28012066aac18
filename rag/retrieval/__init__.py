"""Question analysis and hybrid retrieval."""
