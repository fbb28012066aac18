"""Message in, reply out, for any chat surface."""
