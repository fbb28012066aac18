"""What kind of question is asked, what shape its answer has, and whether a text holds such a thing."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from rag.text.values import Contact, DateSpan, Number, Value, find_values

Kind = Literal["contact", "definition", "process", "list", "comparison", "factual", "general"]
Shape = Literal[
    "phone", "fax", "email", "link", "person", "money", "percent", "duration", "number", "date", "time", "period"
]

CONTACT_SHAPES: frozenset[Shape] = frozenset(("phone", "fax", "email", "link"))
FIGURE_SHAPES: frozenset[Shape] = frozenset(("money", "percent", "duration", "date", "time"))
TIME_UNITS = frozenset(
    ("minute", "hour", "day", "working day", "calendar day", "night", "shift", "week", "month", "year")
)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_PHONE = (
    r"\b(?:(?:tele)?phone|contact|mobile|cell|emergency) (?:number|no\b|#)|\b(?:help|hot) ?line\b"
    r"|\bwho (?:\w+ ){0,3}(?:call|ring|phone)\b|\b(?:what|which) number\b(?! of)|(?<!fax )\bnumber (?:for|to|do)\b"
    r"|(?:'s|s'|\btheir|\bhis|\bher|\band|\+) (?:phone|number|extension)\b(?! (?:bill|allowance))"
    r"|(?<!order )(?<!policy )(?<!account )(?<!fax )\bnumber(?:,|\W*$)|^(?:phone|extension) (?:for|of)\b"
    r"|^(?!can|do|is|how|wh)(?:\S+ ){1,4}(?:phone|tel|extension|cell|mobile)\W*$|(?<!bottom )(?<!pay )\bline\W*$"
)
_EMAIL = (
    r"\be-?mail (?:address|id|of)\b|(?:^|\bthe )e-?mail for\b|\b(?:who|where) (?:\w+ ){0,3}e-?mail\b"
    r"|\b(?:what|which) e-?mail\b|(?:'s|s'|\btheir|\bhis|\bher|\band|\+) e-?mail\b"
    r"|^(?!can|do|is|how)(?:\S+ ){1,6}(?<!my )e-?mail\W*$"
)
_REACH = (
    r"\b(?:how|where|who) (?:\w+ ){0,3}(?:contact|reach|get in touch|get hold)\b"
    r"|\bcontact (?:details|information|for|person)\b|\bcontact\W*$"
)
_TIME_WORDS = r"(?:minutes?|hours?|days?|nights?|weeks?|months?|years?)"
_AMOUNT: tuple[Shape, ...] = ("money", "percent", "duration", "number")

# The first that matches decides.
_SHAPES: tuple[tuple[re.Pattern[str], tuple[Shape, ...]], ...] = (
    (_pattern(rf"\bhow many (?:[\w-]+ ){{0,3}}{_TIME_WORDS}\b"), ("duration",)),
    (_pattern(r"\bhow many (?:cents|pence|dollars|pounds|euros|rupees)\b"), ("money",)),
    (_pattern(r"\bhow many\b|\bhow old\b|\bwhat age\b|\bnumber of\b"), ("number", "duration")),
    (_pattern(r"\bhow (?:often|frequently)\b"), ("period", "duration")),
    (_pattern(r"\bhow (?:long|soon|early|late|quickly|fast|far (?:in advance|ahead))\b"), ("duration", "date")),
    (
        _pattern(r"\bhow much (?:[\w-]+ ){0,2}(?:time|notice|leave|vacation|holiday|pto|warning|heads)\b"),
        ("duration",),
    ),
    (_pattern(r"\bwhat (?:percent|percentage|share|proportion)\b|\bwhat %"), ("percent",)),
    (
        _pattern(r"\bhow much\b.*\b(?:stipend|fee|cost|price|grant|dollars|pounds)\b|\bin dollars\b"),
        ("money", "percent"),
    ),
    (_pattern(r"\bhow (?:much|big|large)\b|\bwhat (?:do|will|would) (?:i|we) (?:get paid|pay|earn)\b"), _AMOUNT),
    (_pattern(r"\bwhat time\b|\b(?:core|office|opening|business) hours\b"), ("time",)),
    (_pattern(r"\b(?:deadline|cut-?off|due date|by when|time limit)\b"), ("date", "duration", "time")),
    (_pattern(r"\b(?:length|duration|notice period)\b"), ("duration",)),
    (_pattern(r"\b(?:what|which) (?:date|day|month|year)\b"), ("date", "period")),
    (_pattern(r"(?:^|[,.:;?-] ?)when\b"), ("date", "duration", "time", "period")),
    (_pattern(r"\b(?:max|maximum|min|minimum|cap|limit|amount|rate|salary|price|threshold)\b"), _AMOUNT),
    (_pattern(r"(?:^|[,.:;?-] ?)who(?:m|se)?\b"), ("person",)),
)
_KINDS: tuple[tuple[re.Pattern[str], Kind], ...] = (
    (
        _pattern(r"\b(?:vs|versus|compared?|comparison|difference between|differ)\b|\b(?:more|less) .*\bthan\b"),
        "comparison",
    ),
    (
        _pattern(
            r"^(?:please )?(?:list|name|show)\b|\blist (?:of|all|the)\b|\bwhat are (?:all|the)\b|\ball (?:of )?the\b"
            r"|\b(?:what|which) (?:\w+ ){0,2}(?:kinds|types|sorts|things|stuff|items|reasons)\b"
            r"|\b(?:what|which) (?!is|was|does|has|happens)(?:[\w-]+ ){0,2}?\w+[^su\W]s "
            r"(?:are|do|can|count|must|should|\w+ed)\b|\bwhat (?:can't|cannot|counts as|do i need|must i)\b"
            r"|\bwho (?:all|counts)\b"
        ),
        "list",
    ),
    (
        _pattern(
            r"\bwhat (?:does|do) .* (?:mean|stand for)\b|\bdefin(?:e|ed|ition)\b|\bmeaning of\b|\bmeant by\b"
            r"|\bwhat (?:counts|qualifies|is considered)\b|^what is (?:an? )?[\w-]+(?: [\w-]+)?\W*$"
        ),
        "definition",
    ),
    (
        _pattern(
            r"\bhow (?:do|can|should|would) (?:i|we|you)\b|\bhow to\b|\b(?:steps|procedure|process)\b"
            r"|\bwhat (?:do|should) i do\b"
        ),
        "process",
    ),
)
_YES_OR_NO = _pattern(r"(?:^|[,.:;?-] ?)(?:is|are|am|was|were|do|does|did|can|could|will|would|should|may|must|any)\b")
_CLOCK = _pattern(r"\b\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d{1,2}:\d\d\b|\b(?:noon|midday|midnight)\b")
_PERIOD = _pattern(
    r"\b(?:daily|weekly|bi-?weekly|fortnightly|monthly|quarterly|annually|yearly|once|twice|immediately|anniversary"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|as soon as"
    rf"|(?:every|each|per|last|first|next|same|end of(?: the)?) (?:\w+ ){{0,2}}(?:{_TIME_WORDS}|quarter|pay))\b"
)
_PERSON = re.compile(
    r"(?i:\b(?:manager|supervisor|officer|director|head|lead|chair|president|dean|coordinator|administrator|committee"
    r"|team|department|office|HR|human resources|board)s?\b)|(?<=[a-z,:] )[A-Z][a-z]+ [A-Z][a-z]+"
)
_UNIT_AFTER = _pattern(rf"\)?[ -](?:\(?[\w./-]+\)?,? ){{0,3}}?{_TIME_WORDS}\b")
_MONEY_UNITS = ("cent", "pence")
_REFERENCE = _pattern(r"(?:^\W*|\b(?:clause|article|section|paragraph|appendix|page|part|note|table|no\.)s? )$")


def classify(text: str) -> tuple[Kind, frozenset[Shape]]:
    """The question's kind, and the shapes of which its answer should have one."""
    contact: list[Shape] = [shape for shape, cue in _CONTACT_CUES if cue.search(text)]
    if contact and not re.search(r"(?i)\bhow (?:much|many|long)\b", text):
        return "contact", frozenset(contact)
    if re.search(_REACH, text, re.IGNORECASE):
        return "contact", CONTACT_SHAPES
    shapes = frozenset(next((shapes for cue, shapes in _SHAPES if cue.search(text)), ()))
    for cue, kind in _KINDS:
        if cue.search(text) and (kind == "comparison" or not shapes or shapes == {"person"}):
            return kind, shapes
    return ("factual" if shapes or _YES_OR_NO.search(text) else "general"), shapes


_CONTACT_CUES: tuple[tuple[Shape, re.Pattern[str]], ...] = (
    ("phone", _pattern(_PHONE)),
    ("fax", _pattern(r"\bfax\b")),
    ("email", _pattern(_EMAIL)),
)


@lru_cache(maxsize=8192)
def shapes_in(text: str) -> frozenset[Shape]:
    found: set[Shape] = set()
    for value in find_values(text, intervals=False):
        if shape := _shape(value.value, text[: value.start], text[value.end :]):
            found.add(shape)
    cues: tuple[tuple[Shape, re.Pattern[str]], ...] = (("time", _CLOCK), ("period", _PERIOD), ("person", _PERSON))
    found.update(shape for shape, cue in cues if cue.search(text))
    if re.search(r"(?i)\btime and (?:a|one)[ -]half|\bdouble (?:\(2\) )?time|\b(?:full|half) (?:pay|salary)", text):
        found.add("percent")
    if re.search(r"(?i)\b(?:call|dial|ring|ext\.?|extension)\W{1,3}\d{3,5}\b", text):
        found.add("phone")
    return frozenset(found)


def _shape(value: Value, before: str, after: str) -> Shape | None:
    if isinstance(value, Contact):
        return "fax" if re.search(r"(?i)\bfax\b\D{0,12}$", before) else value.kind
    if isinstance(value, DateSpan):
        return "date"
    if not isinstance(value, Number) or value.ordinal:
        return None
    if value.currency or value.unit in _MONEY_UNITS:
        return "money"
    if value.unit == "%":
        return "percent"
    if value.unit in TIME_UNITS:
        return "duration"
    if _REFERENCE.search(before[-20:]):
        return None
    return "duration" if _UNIT_AFTER.match(after) else "number"
