"""People: the command line, the conversation layer and the chat surfaces."""
