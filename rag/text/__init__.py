"""English text: its words, sentences and values."""
