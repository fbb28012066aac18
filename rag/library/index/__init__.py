"""Dense and BM25 vectors, embedded or on a server. An index holds no text and can be refilled from the catalog."""
