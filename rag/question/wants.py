"""What kind of thing a question asks for, and which values in a text are such things."""

import re
from typing import Literal

from rag.text.values import Contact, DateSpan, Found, Interval, Number, find_values
from rag.text.words import stems

Want = Literal["link", "contact", "length", "money", "count", "amount", "steps", "list", "time", "who", "verdict"]
VALUES: tuple[Want, ...] = ("link", "contact", "length", "money", "count", "amount")
"""An answer to one of these cannot be right without such a value."""
CONTACT_HEADERS = {
    "fax": stems("fax"),
    "email": stems("email mail"),
    "phone": stems("phone telephone tel ext extension mobile"),
}
CONTACT_KINDS = CONTACT_HEADERS | {"phone": CONTACT_HEADERS["phone"] + stems("call ring helpline hotline line number")}
"""In a question, "number" or "line" may mean a phone. Over a column it says too little."""
_TIME_UNITS = ("minute", "hour", "day", "week", "month", "year")
_CONTACT = "e-?mail|mail id|phone|telephone|fax|ext|extension|number|helpline|hotline|contact"
_WHETHER = r"(?:^|[,.?!-] )(?:is|are|am|do|does|did|can|could|will|would|should|may|must)\b(?! \d)"

# The first that matches is taken.
_CUES: list[tuple[Want, str]] = [
    ("link", r"\b(?:the|a|any|login|me) (?:link|url|website|site)\b(?! in\b)|^link\b|\b(?:link|url)\W*$"),
    ("contact", r"e-?mail address|(?:'s|whose|what) (?:e-?mail|phone|fax)\b(?! polic)"),
    ("contact", r"(?:phone|mobile|fax|contact) (?:number|line)"),
    ("contact", r"(?:\ba|line|the|what|whose|'s(?: \w+)?) number\b(?! of)"),
    ("contact", r"^(?:(?!the |my )\w+ ){1,3}(?:e-?mail|phone|fax)\W*$"),
    ("contact", r"(?:who|where|how|address) (?:(?:\w+ )?(?:i|we|you)|to) (?:e-?mail|mail|call|ring)\b(?! in\b)"),
    ("contact", rf"how (?:\w+ ){{1,2}}(?:reach|contact)\b|contact (?:details|info)|^(?:{_CONTACT}) for"),
    ("length", rf"how (?:long|early|soon|far ahead|m(?:any|uch) (?:\w+ )?(?:time|notice|{'|'.join(_TIME_UNITS)}))"),
    ("money", r"how much (?:is|are|does|will|would)\b|(?:how many|what) (?:%|per ?cent|cents|dollars|pounds|euros)"),
    ("count", r"how (?:many|old)\b"),
    ("amount", r"how (?:much|big)\b|(?:^|what'?s? )(?:\w+ ){0,5}(?:max|min|most|limit|cap|rate|cost|budget|amount)\b"),
    ("steps", r"how (?:(?:do|can|should) (?:i|we|you)|to)\b|what (?:\w+ ){1,5}do\W*$|\b(?:steps|proce(?:ss|dure))\b"),
    ("list", r"^list\b|(?:what|who) are\b|what (?:kinds|types|things)\b|what (?:\w+ ){1,6}are there"),
    ("list", r"(?:what|which) (?:\w+ )?(?!is|was|does|happens)\w+[^s\W]s\b"),
    ("time", r"(?:^|[,.?!] )when\b|how often\b|(?:what|which) (?:date|day|month|time)\b|\bdeadline\b"),
    ("who", r"(?:^|[,.?!] )who\b"),
    ("verdict", _WHETHER),
]
_PATTERNS = [(want, re.compile(cue)) for want, cue in _CUES]
_MAY_BE_A_CONTACT = re.compile(rf"\b(?:{_CONTACT})(?: no| id)?(?:\W*$|\W* (?:for|to|at|pls|please|(?<!ber )of)\b)")
"""The thing that is asked for ends the question, or stands before "for". But so does the phone that one has lost."""


def wanted_in(question: str) -> Want | None:
    return next((want for want, pattern in _PATTERNS if pattern.search(question.lower())), None)


def asks_whether(question: str) -> bool:
    """Whether any part of it wants a yes or a no."""
    return bool(re.search(_WHETHER, question.lower()))


def kinds_named(text: str) -> set[str]:
    said = set(stems(text))
    return {kind for kind, words in CONTACT_KINDS.items() if said.intersection(words)}


def contacts_in(question: str, want: Want | None) -> frozenset[str]:
    """The kinds that are asked for. None is in "the email policy" or "may I call in sick?"."""
    is_asked = want in ("contact", "who") or (want in (None, "verdict") and _MAY_BE_A_CONTACT.search(question.lower()))
    if not is_asked:
        return frozenset()
    said = kinds_named(question) or {"phone", "email"}
    return frozenset({"fax"} if "fax" in said else said)


def wanted_values(text: str, want: Want | None, contacts: frozenset[str]) -> list[Found]:
    def is_wanted(found: Found) -> bool:
        value = found.value
        if isinstance(value, Contact):
            return want in (value.kind, "who") or value.way in contacts
        if isinstance(value, DateSpan):
            return want == "time" or (want == "length" and bool(value.month))
        if not isinstance(value, Number | Interval):
            return False
        if value.unit.endswith(_TIME_UNITS):
            return want in ("length", "time", "count", "amount")
        # An extension or a short number has no shape of its own.
        is_dialled = "phone" in contacts and found.text[2:].isdigit() and "phone" in kinds_named(text)
        return is_dialled or want == "count" or (want in ("money", "amount") and bool(value.currency or value.unit))

    return list(filter(is_wanted, find_values(text) if want or contacts else ()))
