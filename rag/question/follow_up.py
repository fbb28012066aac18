"""Turns a follow-up such as "and step 6?" into a question that stands alone."""

import math
import re
from itertools import pairwise

from rag.encoders.base import Embedder
from rag.question.parts import OPENS, POINTERS
from rag.text.values import DateSpan, Found, Interval, Number, find_values
from rag.text.words import Token, fold, stems, subject_stems, tokenize

SHORT = 2
"""With more subject words than this, a question that says "it" most likely has its own subject."""
LONGEST_FRAGMENT = 3
LONGEST_RESOLVED = 400
SAME_KIND = 0.4
"""The cosine from which one word may stand in for another, as "interns" does for "contractors"."""

_OPENER = re.compile(
    r"^\W{0,3}(?:(?:ok(?:ay)?|thanks|so|no|oops|sorry)\W{1,3}){0,2}"
    r"(?:(?:and |but )?(?:what|how) about|(?:and )?same for|(?:i )?meant|and|also)\b[ ,]*",
    re.IGNORECASE,
)
_LIMITS = frozenset(stems("not no non without before after during until under over above below more less only"))
_PREPOSITIONS = ("for ", "in ", "at ", "on ", "with ")


def resolve_follow_up(text: str, previous: str, encoder: Embedder) -> str:
    """The question that `text` asks after `previous`; `text` itself where it stands alone."""
    previous = previous[-LONGEST_RESOLVED:].rstrip("?!. ")
    rest = _OPENER.sub("", text).strip("?!. ")
    opened, subject = rest != text.strip("?!. "), subject_stems(rest)
    if not previous or not rest:
        return text
    if OPENS.match(rest):
        return with_subject(rest, previous) if not subject or (_points_back(rest) and len(subject) <= SHORT) else text
    if not 0 < len(subject) <= (LONGEST_FRAGMENT if opened else SHORT):
        return text
    swapped, left = _with_values(rest, previous)
    if any(token.stem in _LIMITS for token in tokenize(left)):
        return text  # Swapping words would lose it, and ask the opposite.
    if not subject_stems(left) - subject_stems(swapped):
        return f"{swapped}?" if swapped != previous else text
    if find_values(left) or not (opened or rest.lower().startswith(_PREPOSITIONS)):
        return text
    return f"{completed}?" if (completed := _with_words(left, swapped, encoder)) else text


def with_subject(text: str, previous: str) -> str:
    """`text` with the subject words of the message before it in brackets."""
    said = subject_stems(text)
    words = [each.text for each in tokenize(previous[-LONGEST_RESOLVED:]) if not each.is_stop and each.stem not in said]
    return f"{text.rstrip('?!. ')} ({' '.join(words)})?" if words else text


def signs_of_following(text: str) -> dict[str, float]:
    return {
        "bias": 1.0,
        "opener": float(bool(_OPENER.match(text)) or text.lower().startswith(("what if", "same ", "but "))),
        "pointer": float(_points_back(text)),
        "subject": math.log(len(subject_stems(text)) + 1),
    }


def _points_back(text: str) -> bool:
    return any(fold(token.text) in POINTERS - {"there", "so"} for token in tokenize(text))


def _with_values(fragment: str, previous: str) -> tuple[str, str]:
    """`previous` with each value of the fragment in place of its like, and what is left of the fragment."""
    left, free = fragment, find_values(previous)
    for new in reversed(find_values(fragment)):
        olds = [old for old in free if _kind(old) is _kind(new)]
        if isinstance(new.value, Number):
            label = _word_before(fragment, new)
            alike = [old for old in olds if new.value.unit in ("", getattr(old.value, "unit", ""))]
            # The 15 of "tier 15" is no step.
            olds = [old for old in olds if _word_before(previous, old) == label] if label else alike
        if olds:
            previous = previous[: olds[-1].start] + _keeping_year(new, olds[-1]) + previous[olds[-1].end :]
            left, free = left[: new.start] + left[new.end :], free[: free.index(olds[-1])]
    return previous, left.strip()


def _kind(found: Found) -> type:
    return Number if isinstance(found.value, Interval) else type(found.value)


def _word_before(text: str, found: Found) -> list[str]:
    return [token.stem for token in tokenize(text[: found.start])[-1:] if not token.is_stop]


def _keeping_year(new: Found, old: Found) -> str:
    """A new month keeps the old year, and a new year the old month."""
    if isinstance(new.value, DateSpan) and isinstance(old.value, DateSpan) and old.value.year:
        if not new.value.year:
            return f"{new.text} {old.value.year}"
        if not new.value.month and str(old.value.year) in old.text:
            return old.text.replace(str(old.value.year), new.text)
    return new.text


def _with_words(fragment: str, previous: str, encoder: Embedder) -> str:
    """The fragment's new words take the place of the words most like them. Empty where none is like them."""
    known, said = subject_stems(previous), subject_stems(fragment)
    fresh = [token for token in tokenize(fragment) if not token.is_stop and token.stem not in known]
    new = fragment[fresh[0].start : fresh[-1].end]
    heads = {token.stem for token in tokenize(fragment[fresh[-1].end :])[:1]}
    for before, head in pairwise(tokenize(previous)):
        # "Study leave" after "sick leave" names another kind of the same thing.
        if head.stem in heads and not (head.is_stop or before.is_stop):
            return previous[: before.start] + new + previous[before.end :]
    if olds := _phrases([token for token in tokenize(previous) if not token.is_stop and token.stem not in said]):
        names = [(start, end) for start, end in olds if start and previous[start].isupper()]
        if len(names) == 1 and new[0].isupper():
            return previous[: names[0][0]] + new + previous[names[0][1] :]
        vectors = encoder.embed_queries([new, *(previous[start:end] for start, end in olds)])
        likeness = vectors[1:] @ vectors[0]
        if likeness.max() >= SAME_KIND:
            start, end = olds[int(likeness.argmax())]
            return previous[:start] + new + previous[end:]
    return f"{previous} {fragment}" if fragment.lower().startswith(_PREPOSITIONS) else ""


def _phrases(tokens: list[Token]) -> list[tuple[int, int]]:
    """The span of each word. A name of several words is one."""
    spans: list[tuple[int, int]] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and token.start == before.end + 1 and before.text[0].isupper() and token.text[0].isupper():
            spans[-1] = spans[-1][0], token.end
        else:
            spans.append((token.start, token.end))
    return spans
