"""The catalog, the index, and the one view that all reads go through."""
