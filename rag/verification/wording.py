"""What a sentence's words say: its subjects, its names, and what it denies."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from rag.retrieval.thesaurus import everyday
from rag.tables.english import alike
from rag.text.words import WORD, is_stop, stem, stems, word_set
from rag.verification.figures import figures_in, is_idiom

LONGEST_PHRASE = 3
SHARED_START = 5
"""Two stems that begin with this many of the same letters are taken for one word."""

_OPENERS = word_set(
    """additionally afterwards alternatively ask call contact currently dial direct e-mail email employees fax finally
    first further furthermore generally include instead next note notify otherwise phone raise reach report ring second
    send speak staff submit talk telephone text therefore typically unfortunately use visit write"""
)
_CAPITALISED = re.compile(r"(?<![\w@./])[^\W\d_a-z][^\W\d_]*(?:['’][^\W\d_]+)?")
_OPENING = re.compile(r"(?:^|[.!?:;\n])\W*$")
_LIMIT = re.compile(
    r"(?i)\b(?:no|not|cannot|never)\b(?: \w+){0,3}? (?:(?:more|less|fewer|later|earlier|longer) than|exceed\w*|limited)"
    r"|\bwhether or not\b|\bnot only\b|\bno\.(?= ?\d)"
)
_NEGATOR = r"(?:\b(?:not|no(?![,.:;!])|never|cannot|neither|nor|none)\b|n['’]t\b)"
_DENIAL = re.compile(rf"(?i){_NEGATOR}(?P<rest>[^.,;()]*)")
_NEGATIVE = re.compile(
    rf"(?i){_NEGATOR}|\b(?:no|only|without|unless|except|instead|rather|free|non|un(?!der|til|i)\w{{4,}}|ineligible"
    r"|(?:prohibit|forbid|exclu|declin|refus|avoid|disallow|refrain|restrict|fail|laps|forfeit)\w*|banned|borne|lose)\b"
)
_PAIR = re.compile(r"(?=\b([^\W\d]+) ([^\W\d]+))")
_NOUN_PHRASE = re.compile(r"(?i)(?:^|\b(?:the|an?|your|of|for) )(?=([^\W\d]+) ([^\W\d]+))")
_CONDITION = re.compile(r"(?i)\b(?:if|who|which|that|where|when|unless|whose|provided)\b[^,;]*$")
_OPENS_ON_CONDITION = re.compile(r"(?i)\W*(?:if|where|when|should|unless)\b")
_LIGHT = frozenset(stems("permitted able eligible entitled normally generally provide offer make use"))


@lru_cache(maxsize=8192)
def subjects(text: str) -> frozenset[str]:
    """The stems of its words, but for figures and for words such as "the"."""
    words = WORD.findall(_without_figures(text))
    return frozenset(stem(word) for word in words if (len(word) > 1 or word.isupper()) and not is_stop(word))


def _without_figures(text: str) -> str:
    for figure in figures_in(text):
        if not is_idiom(figure):
            text = text[: figure.start] + "~" * (figure.end - figure.start) + text[figure.end :]
    return text


@lru_cache(maxsize=8192)
def meanings(text: str) -> frozenset[str]:
    """Its stems, and the stems that may stand for them."""
    words = stems(text)
    found = set(words)
    for index, word in enumerate(words):
        found |= alike().get(word, frozenset())
        for length in range(1, LONGEST_PHRASE + 1):
            for other in everyday().get(" ".join(words[index : index + length]), ()):
                found.update(stems(other))
    return frozenset(found | {word[:SHARED_START] + "…" for word in words if len(word) >= SHARED_START})


def is_in(word: str, text: str) -> bool:
    """Whether the text has this stem, or one that means the same."""
    known = meanings(text)
    others = {" ".join(stems(other)) for other in everyday().get(word, ())}
    return word in known or word[:SHARED_START] + "…" in known or not others.isdisjoint(stems(text))


def names_in(text: str, *, opening: bool = False) -> list[str]:
    """Runs of capitalised words. A sentence's first word counts only with `opening`, or where it is a possessive."""
    names: list[str] = []
    bare, end = _without_figures(text), -1
    for match in _CAPITALISED.finditer(bare):
        word = match[0]
        if _OPENING.search(bare, max(0, match.start() - 8), match.start()) and not re.search(r"['’]s$", word):
            starts_a_name = opening or re.match(r" [A-Z][a-z]", bare[match.end() :])
            if not starts_a_name or word.lower() in _OPENERS:
                continue
        if len(word) > 1 and not is_stop(word):
            if names and re.fullmatch(r"[ -](?:[A-Z]\.? )?", bare[end : match.start()]):
                names[-1] += f" {word}"
            else:
                names.append(word)
            end = -1 if re.search(r"['’]s$", word) else match.end()
    return names


def has_name(name: str, text: str) -> bool:
    return all(is_in(stem(word), text) or _abbreviates(word, text) for word in WORD.findall(name))


def _abbreviates(word: str, text: str) -> bool:
    return word.isupper() and word in "".join(other[0] for other in WORD.findall(text) if not is_stop(other))


def renames(clause: str, source: str, passage: str, question: str) -> bool:
    """Whether the asker's word has taken the place of the source's: "gym allowance" for "meal allowance"."""
    theirs = {stem(noun): stem(kind) for kind, noun in _PAIR.findall(source) if not is_stop(kind) and not is_stop(noun)}
    for kind, noun in _NOUN_PHRASE.findall(clause):
        replaced = theirs.get(stem(noun))
        is_new = stem(kind) in subjects(question) and not is_in(stem(kind), passage)
        if is_new and replaced in subjects(source) and replaced and not is_in(replaced, clause):
            return True
    return False


def is_negative(text: str) -> bool:
    return bool(re.search(rf"(?i){_NEGATOR}|^no\b", _LIMIT.sub(" ", text)))


def contradicts(statement: str, source: str, context: str) -> bool:
    """Whether one denies what the other plainly says. `context` is the source with its lead-in and heading."""
    statement, source, context = (_LIMIT.sub(" ", text) for text in (statement, source, context))
    if not _NEGATIVE.search(statement):
        return any(is_in(word, statement) for word in _denied(source))
    denies_source = any(word in subjects(source) for word in _denied(statement))
    return denies_source and not _NEGATIVE.search(context) and not re.search(r"(?i)\b(?:if|must|before)\b", statement)


def _denied(text: str) -> Iterator[str]:
    """The word that each "not" bears on, outside conditions."""
    for match in _DENIAL.finditer(text):
        in_opening = _OPENS_ON_CONDITION.match(text) and text[match.end() :].startswith(",")
        if not in_opening and not _CONDITION.search(text[: match.start()]):
            words = [stem(word) for word in WORD.findall(match["rest"]) if not is_stop(word)]
            yield from [word for word in words if word not in _LIGHT][:1]
