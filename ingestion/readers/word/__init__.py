"""Word documents."""

from ingestion.readers.word.reader import read_word

__all__ = ["read_word"]
