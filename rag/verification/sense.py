"""What can be told of a claim without its figures: its names, its denials, and whether it is about its units."""

import re
from collections.abc import Iterator, Sequence

from rag.evidence import Evidence
from rag.text.values import MONTHS, WEEKDAYS
from rag.text.words import stem, stems, subject_stems, tokenize, word_set, words
from rag.verification.claims import Fault, Kind
from rag.verification.figures import read_figures
from rag.verification.sources import lead_in, text_of
from rag.verification.wording import clause_around, clauses, denies, is_foreign

LONGEST_INITIALS = 3
"""An abbreviation this short, such as HR or US, is taken for a common word."""
ROOT_LETTERS = 5
"""Words that start alike for this long are taken for one: Canada and Canadian."""
FEWEST_NEW_WORDS = 3
LEAST_SHARE = 1 / 3
_NAME = re.compile(r"\b[A-ZÀ-Þ][^\W\d]*(?:[ -][A-ZÀ-Þ][^\W\d]*)*")
_CALENDAR = frozenset(stem(word)[:ROOT_LETTERS] for name in (*MONTHS, *WEEKDAYS) for word in (name, name[:3]))
_TURNS = word_set(
    """only unless except until if when before after than over under exceed instead rather otherwise non
    prohibited forbidden ineligible excluded avoid unpaid free optional"""
)
"""With one of these, a denial can be worded as its opposite."""


def invented_name(text: str, known: str) -> Fault | None:
    """`known` is all that the model was shown or asked."""
    name = next(_unknown_names(text, known), None)
    return Fault(Kind.NAME, f"The name “{name}” is not in the passages or the question.") if name else None


def swapped_name(text: str, cited: Sequence[Evidence]) -> Fault | None:
    """A full name that the cited units lack, said to be someone or given a contact, where they have another."""
    own = " | ".join(unit.text for unit in cited)
    contact = any(each.family in ("phone", "email") for each in read_figures(text))
    for name in _unknown_names(text, text_of(cited)):
        before, after = clause_around(text, start := text.index(name), start + len(name))
        placed = (contact or "is" in (*words(before)[-1:], *words(after)[:1])) and not denies(before + after)
        other = next((each for each in _unknown_names(own, text) if " " in each), None)
        if placed and other and name.count(" ") in (1, 2):
            return Fault(Kind.NAME, f"The cited units name “{other}”, not “{name}”.")
    return None


def reversed_denial(text: str, cited: Sequence[Evidence]) -> Fault | None:
    """Only where a clause repeats one of a unit's almost word for word, with a "not" added or dropped."""
    originals = [(unit, first, unit.text[first:last]) for unit in cited for first, last in clauses(unit.text)]
    for start, end in () if _TURNS.intersection(words(text)) else clauses(text):
        claimed, verdicts = subject_stems(text[start:end]), dict[bool, str]()
        # A denial may stand in a bracket after the clause, or reach over it from before.
        readings = (text[start:end], text[start : None if text.startswith("(", end) else end], text[:end])
        ways = {denies(each.removeprefix("No,")) for each in readings}
        for unit, first, clause in originals:
            if claimed <= (theirs := subject_stems(clause)) and len(claimed) >= max(2, 2 / 3 * len(theirs)):
                earlier = " ".join([*lead_in(unit), *unit.block.path[-1:], unit.text[:first]])
                unsure = denies(earlier) or _TURNS.intersection(words(f"{earlier} {unit.text}"))
                rest = unit.text[first:].partition(" but ")[0]  # The first of a list shares the verb of its last.
                verdicts[bool(unsure or {denies(clause), denies(rest)} & ways)] = unit.text
        if False in verdicts and True not in verdicts:
            return Fault(Kind.DENIAL, f"The source says the opposite: “{verdicts[False]}”")
    return None


def unrelated(text: str, sources: str, question: str) -> Fault | None:
    """A claim that is mostly words which neither its sources nor the question have."""
    claimed = {each[:ROOT_LETTERS] for each in subject_stems(text)}
    shared = claimed & _roots(sources)
    new = claimed - shared - _roots(question)
    if len(new) >= FEWEST_NEW_WORDS and len(shared) < LEAST_SHARE * len(shared | new) and not is_foreign(sources):
        return Fault(Kind.UNRELATED, "The cited units do not say this. Keep to their words, or leave it out.")
    return None


def beside_the_point(answer: str, cited: Sequence[Evidence], question: str) -> Fault | None:
    """A bare name or figure says nothing that can be checked, so its units must have a word of the question."""
    asked = {each[:ROOT_LETTERS] for each in subject_stems(question)}
    if asked and len(words(answer)) <= FEWEST_NEW_WORDS and not asked & _roots(f"{answer} {text_of(cited)}"):
        return Fault(Kind.UNRELATED, "The cited units are not about what was asked. Say what this is, or leave it out.")
    return None


def likeliest_unit(text: str, seen: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """The unit that has most of an uncited claim's words, if any has."""
    said = subject_stems(text)
    shared = {unit: said & subject_stems(f"{unit.text} {unit.section}") for unit in seen}
    best = max(shared, key=lambda unit: len(shared[unit]), default=None)
    return (best,) if best and len(shared[best]) > max(1, len(said) / 2) else ()


def _roots(text: str) -> set[str]:
    return {each[:ROOT_LETTERS] for each in stems(text)}


def _unknown_names(text: str, known: str) -> Iterator[str]:
    """Each run of capitalised words that has some which are not `known`. A sentence's first is let be."""
    roots, figures = _roots(known) | _CALENDAR, read_figures(text)
    for run in _NAME.finditer(text):
        before = text[max(0, run.start() - 8) : run.start()].rstrip()
        opens = not before or before[-1] in ".:!?-–—•\"“‘'(|)"
        new = [x.text for x in tokenize(run[0])[opens:] if not x.is_stop and x.stem[:ROOT_LETTERS] not in roots]
        new = [word for word in new if not (word.rstrip("s").isupper() and len(word.rstrip("s")) <= LONGEST_INITIALS)]
        if new and not any(each.start <= run.start() < each.end for each in figures):
            yield run[0]
