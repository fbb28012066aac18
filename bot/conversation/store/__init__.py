"""The catalog's records of chat: threads, answers given, feedback, questions sent to owners and their answers."""
