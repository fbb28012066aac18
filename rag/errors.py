"""Failures whose message is written for the person who will read it."""


class PolicybotError(Exception):
    """Its message names the cause and, where there is one, the remedy. It is safe to show."""


class Refusal(PolicybotError):
    """A file that will not be taken. Trying it again unchanged gives the same result."""


class Unavailable(PolicybotError):
    """A model or store that cannot be used just now."""
