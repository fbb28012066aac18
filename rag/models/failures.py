"""The ways in which a model call fails, and what each means to an asker and to an operator."""

import ssl
from enum import Enum
from http import HTTPStatus

from rag.errors import Unavailable


class Cause(Enum):
    """What the model did, and the remedy. Its name, in lower case, is the label of the failures metric."""

    TIMEOUT = ("took too long", "Raise POLICYBOT_MODEL_TIMEOUT, or choose a faster model.")
    UNREACHABLE = (
        "could not be reached",
        "Check the network, and GOOGLE_GEMINI_BASE_URL or POLICYBOT_MODEL_URL if either is set.",
    )
    CERTIFICATE = ("has a certificate that is not trusted", "Set POLICYBOT_CA_FILE to your company's authority.")
    IDENTITY = (
        "refused the Google Cloud identity",
        "Check GOOGLE_APPLICATION_CREDENTIALS, and that the account is a Vertex AI User in GOOGLE_CLOUD_PROJECT.",
    )
    SERVER = ("is unavailable", "Try again later.")
    BUSY = ("is busy", "Try again shortly, or raise the key's rate limit.")
    QUOTA = ("has used up its quota", "Wait for it to renew, or raise it with the provider.")
    KEY = ("refused the API key", "Check GOOGLE_API_KEY, or POLICYBOT_MODEL_KEY for your own server.")
    NO_MODEL = ("was not found", "Check POLICYBOT_MODEL, and that POLICYBOT_MODEL_URL, if set, ends in /v1.")
    REJECTED = (
        "rejected the request",
        "Check that it takes structured output and is offered in your region; else set POLICYBOT_MODEL.",
    )
    BLOCKED = ("declined to answer", "Its safety filter stopped the question or the reply.")
    CUT_OFF = ("ran out of room before it finished", "Choose a model that thinks less with POLICYBOT_MODEL.")
    MALFORMED = ("gave a reply that could not be read", "Choose a model that takes structured output.")

    @property
    def may_pass(self) -> bool:
        """Whether the same call could work a moment later."""
        return self in (Cause.UNREACHABLE, Cause.SERVER, Cause.BUSY)

    @property
    def is_outage(self) -> bool:
        """Whether other questions would meet it too."""
        return self not in (Cause.REJECTED, Cause.BLOCKED, Cause.CUT_OFF, Cause.MALFORMED)


_BY_STATUS: dict[int, Cause] = {
    HTTPStatus.UNAUTHORIZED: Cause.KEY,
    HTTPStatus.PAYMENT_REQUIRED: Cause.QUOTA,
    HTTPStatus.FORBIDDEN: Cause.KEY,
    HTTPStatus.NOT_FOUND: Cause.NO_MODEL,
    HTTPStatus.REQUEST_TIMEOUT: Cause.SERVER,
    HTTPStatus.TOO_MANY_REQUESTS: Cause.BUSY,
}


class ModelFailure(Unavailable):
    def __init__(self, cause: Cause, status: int | None = None, wait: float | None = None, said: str = "") -> None:
        """`wait` is how many seconds the server asked us to leave it alone.

        `said` is the server's own error. It can repeat the request, so it is kept out of the message and the logs.
        """
        self.cause, self.status, self.wait, self.said = cause, status, wait, said
        happened, remedy = cause.value
        self.summary = f"The language model {happened}"
        super().__init__(f"{self.summary}{f' (HTTP {status})' if status else ''}. {remedy}")


def cause_of(status: int) -> Cause:
    return _BY_STATUS.get(status, Cause.SERVER if status >= HTTPStatus.INTERNAL_SERVER_ERROR else Cause.REJECTED)


def unreachable(error: BaseException) -> ModelFailure:
    while not isinstance(error, ssl.SSLCertVerificationError) and (inner := error.__cause__ or error.__context__):
        error = inner
    untrusted = isinstance(error, ssl.SSLCertVerificationError)
    return ModelFailure(Cause.CERTIFICATE if untrusted else Cause.UNREACHABLE, said=str(error))


def seconds_in(text: object) -> float | None:
    """Reads both a `retryDelay` ("1.5s") and a `Retry-After` ("2")."""
    try:
        seconds = float(str(text).removesuffix("s"))
    except ValueError:
        return None
    return seconds if seconds > 0 else None
