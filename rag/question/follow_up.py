"""Turn a follow-up such as "and step 6?" into a question that stands alone."""

from __future__ import annotations

import re

from rag.text.values import Code, DateSpan, Found, Number, find_values
from rag.text.words import WORD, is_stop, stem

SHORT_QUESTION = 2
"""With more subject words than this, a question that says "it" most likely has its own subject."""
LONGEST_RESOLVED = 400

_OPENER = re.compile(
    r"^\W*(?:(?:ok(?:ay)?|thanks|so)\W+)?"
    r"(?:(?:and |but )?(?:what|how) about|(?:and )?(?:the )?same (?:for|but)|(?:and|but|what) if|and|also)\b[\s,]*",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|that|this(?! (?:year|month|week))|they|them|their|those|these|he|she|his|her)\b"
)
_EMPTY_IT = re.compile(r"(?i)\bis it (?:ok|okay|possible|allowed|true|fine|mandatory|necessary) (?:to|that|if|for)\b")
_QUESTION = re.compile(
    r"(?i)(?:what|when|where|which|who|why|how|is|are|am|do|does|did|can|could|will|would|should)(?:'?s)?\b"
)
_PREPOSITION = re.compile(r"(?i)^(?:for|in|at|on|with|as of|during)\s+(?:the\s+)?")
_NAME = re.compile(r"(?<!^)(?<![.?!] )\b[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_OPPOSITES = (
    ("annual", "yearly", "monthly", "weekly", "daily", "hourly"),
    ("minimum", "maximum", "min", "max"),
    ("mandatory", "optional"),
    ("full-time", "part-time", "full time", "part time"),
    ("domestic", "international"),
    ("phone number", "email address", "phone", "email", "fax"),
    ("maternity", "paternity", "adoption", "sick", "bereavement", "parental"),
    ("breakfast", "lunch", "dinner"),
)


def is_follow_up(text: str, previous_question: str) -> bool:
    """Whether `text` needs the question before it to be understood."""
    if not previous_question.strip() or not WORD.search(text):
        return False
    rest = _OPENER.sub("", text).strip()
    subject = [word for word in WORD.findall(rest) if not is_stop(word)]
    if _QUESTION.match(rest):
        points_back = _POINTS_BACK.search(rest) and not _EMPTY_IT.search(rest)
        return not subject or (bool(points_back) and len(subject) <= SHORT_QUESTION + (rest != text.strip()))
    if rest != text.strip():
        return bool(rest.strip("?!. "))
    short = 0 < len(subject) <= SHORT_QUESTION
    return short and (bool(_PREPOSITION.match(rest)) or _swapped(rest.strip("?!. "), previous_question)[1] == "")


def resolve_follow_up(text: str, previous_question: str) -> str:
    """The question that `text` asks after `previous_question`; `text` itself where it stands alone."""
    if not is_follow_up(text, previous_question):
        return text
    previous = previous_question.strip()[-LONGEST_RESOLVED:]
    rest = _OPENER.sub("", text).strip("?!. ")
    if _QUESTION.match(rest):
        return f"{rest} ({_subject(previous, rest)})?"
    swapped, left = _swapped(rest, previous)
    if not left:
        return swapped
    condition = "if " if re.search(r"(?i)\bif\W*$", text[: text.index(rest)]) else ""
    joint = "" if condition or _PREPOSITION.match(left) else "for "
    return f"{swapped.rstrip('?!. ')} {condition}{joint}{left}?"


def _subject(previous: str, rest: str) -> str:
    said = {stem(word) for word in WORD.findall(rest)}
    words = (word.strip("?!.,:;()") for word in previous.split())
    return " ".join(word for word in words if word and not is_stop(word) and stem(word) not in said)


def _swapped(fragment: str, previous: str) -> tuple[str, str]:
    """`previous` with each thing of the fragment in place of its like, and the fragment's words that found none."""
    left = fragment
    for new in find_values(fragment, intervals=False):
        label = _label(fragment, new)
        if old := _counterpart(new, label, previous):
            previous = previous[: old.start] + _keeping_year(new, old) + previous[old.end :]
            left = left.replace(new.text, "", 1)
            if label and label == _label(previous, old):
                left = re.sub(rf"(?i)\b{re.escape(label)}\b", "", left, count=1)
    for group in _OPPOSITES:
        either = re.compile(rf"(?i)\b(?:{'|'.join(group)})\b")
        if (word := either.search(left)) and either.search(previous):
            previous, left = either.sub(word[0], previous, count=1), either.sub("", left, count=1)
    if (name := _NAME.search(f" {left}")) and (names := list(_NAME.finditer(previous))):
        old_name = min(names, key=lambda old: abs(old[0].count(" ") - name[0].count(" ")))
        previous, left = previous[: old_name.start()] + name[0] + previous[old_name.end() :], left.replace(name[0], "")
    if (head := re.fullmatch(r"(?:the |an? )?([a-z -]+) ([a-z]+)", left.strip())) and not _PREPOSITION.match(head[0]):
        # "Study leave" after "sick leave" names another kind of the same thing.
        old_kind = re.search(rf"(?i)\b([\w-]+) {head[2]}\b", previous)
        if old_kind and not is_stop(old_kind[1]):
            previous, left = previous[: old_kind.start()] + head[1] + previous[old_kind.end(1) :], ""
    said = {stem(word) for word in WORD.findall(previous)}
    fresh = any(not is_stop(word) and stem(word) not in said for word in WORD.findall(left))
    return previous, " ".join(left.split()) if fresh else ""


def _label(text: str, found: Found) -> str:
    """The word before a number, such as "step"."""
    before = re.search(r"([A-Za-z]+) $", text[: found.start])
    return before[1].lower() if before and isinstance(found.value, Number) else ""


def _counterpart(new: Found, label: str, previous: str) -> Found | None:
    olds = [old for old in find_values(previous, intervals=False) if type(old.value) is type(new.value)]
    if isinstance(new.value, Number):
        unit = new.value.unit
        labelled = [old for old in olds if label and _label(previous, old) == label]
        alike = [old for old in olds if isinstance(old.value, Number) and old.value.unit == unit]
        olds = labelled or (alike if unit or not label or is_stop(label) else [])
    elif isinstance(new.value, Code):
        olds = [old for old in olds if old.text[0].lower() == new.text[0].lower()] or olds
    elif isinstance(new.value, DateSpan) and not new.value.month:
        olds = [old for old in olds if isinstance(old.value, DateSpan) and old.value.year]
    return olds[-1] if olds else None


def _keeping_year(new: Found, old: Found) -> str:
    """A new month keeps the old year, and a new year the old month."""
    if isinstance(new.value, DateSpan) and isinstance(old.value, DateSpan) and old.value.year:
        if not new.value.year:
            return f"{new.text} {old.value.year}"
        if not new.value.month and str(old.value.year) in old.text:
            return old.text.replace(str(old.value.year), new.text)
    return new.text
