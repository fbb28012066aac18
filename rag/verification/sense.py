"""What can be told of a claim without its figures: its names, its denials, and whether it is about its units."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rag.evidence import Evidence
from rag.tables.match import Wording
from rag.text.values import MONTHS, WEEKDAYS, Contact
from rag.text.words import Token, stem, stems, subject_stems, tokenize, word_set
from rag.verification.claims import Fault, Kind
from rag.verification.figures import read_figures
from rag.verification.sources import lead_in, text_of, vocabulary
from rag.verification.wording import clause_around, clauses, denies, is_foreign, words

LONGEST_INITIALS = 3
"""An abbreviation this short, such as HR or US, is taken for a common word."""
ROOT_LETTERS = 5
"""Words that start alike for this long are taken for one: Canada and Canadian."""
FEWEST_NEW_WORDS = 4
LEAST_SHARE = 0.25
_CALENDAR = frozenset(stem(word) for name in (*MONTHS, *WEEKDAYS) for word in (name, name[:3]))
_TURNS = word_set(
    """only unless except until if when before after than over under exceed instead rather otherwise non
    prohibited forbidden ineligible excluded avoid unpaid free optional"""
)
"""With one of these, a denial can be worded as its opposite."""


def names_in(text: str) -> Iterator[list[Token]]:
    """Runs of capitalised words. One that opens a sentence counts only with another after it."""
    spans = [range(figure.start, figure.end) for figure in read_figures(text)]
    run: list[Token] = []
    for token in (*tokenize(text), Token("", "", len(text), len(text), True)):
        named = token.text[:1].isupper() and not token.is_stop and token.stem not in _CALENDAR
        named = named and not any(token.start in span for span in spans)
        if run and not (named and text[run[-1].end : token.start] in (" ", "-")):
            if len(run) > 1 or not _opens(text, run[0]):
                yield run
            run = []
        run += [token] if named else []


def invented_name(text: str, known: str, units: Sequence[Evidence]) -> Fault | None:
    """`known` is all that the model was shown or asked. A word elsewhere in the cited documents is no invention."""
    runs = list(names_in(text))
    roots = _roots(known) if runs else set()
    for run in runs:
        new = [token for token in run[_opens(text, run[0]) :] if token.stem[:ROOT_LETTERS] not in roots]
        new = [
            token
            for token in new
            if not (token.text.rstrip("s").isupper() and len(token.text.rstrip("s")) <= LONGEST_INITIALS)
        ]
        documents = [vocabulary(unit.content) for unit in units] if new else []
        spelled = [{token.text, token.text.lower(), token.text.upper()} for token in new]
        name = text[run[0].start : run[-1].end]
        if not all(any(forms & each for each in documents) for forms in spelled) and not _is_short_for(name, known):
            return Fault(Kind.NAME, f"The name “{name}” is not in the passages or the question.")
    return None


def swapped_name(text: str, cited: Sequence[Evidence], foreign: bool) -> Fault | None:
    """A full name that the cited units lack, put where they have another."""
    own = " | ".join(unit.text for unit in cited)
    roots, said = _roots(text_of(cited)), _roots(text)
    unsaid = [run for run in names_in(own) if len(run) > 1 and any(t.stem[:ROOT_LETTERS] not in said for t in run)]
    contact = any(isinstance(each.value, Contact) and each.family != "link" for each in read_figures(text))
    for run in names_in(text) if unsaid else ():
        before, after = clause_around(text, run[0].start, run[-1].end)
        placed = contact or (not foreign and ("is" in (*words(before)[-1:], *words(after)[:1])))
        lacking = [token for token in run if token.stem[:ROOT_LETTERS] not in roots and not token.text.isupper()]
        if 1 < len(run) <= 3 and len(lacking) > _opens(text, run[0]) and placed and not denies(before + after):
            name, other = text[run[0].start : run[-1].end], own[unsaid[0][0].start : unsaid[0][-1].end]
            if not _is_short_for(name, own):
                return Fault(Kind.NAME, f"The cited units name “{other}”, not “{name}”.")
    return None


def reversed_denial(text: str, cited: Sequence[Evidence]) -> Fault | None:
    """Only where a clause repeats one of a unit's almost word for word, with a "not" added or dropped."""
    if _TURNS & set(words(text)):
        return None
    for start, end in clauses(text):
        claimed, verdicts = subject_stems(text[start:end]), dict[bool, str]()
        for unit in cited if len(claimed) > 1 else ():
            around = " ".join([*lead_in(unit), *unit.block.path[-1:]])
            for first, last in clauses(unit.text):
                clause = unit.text[first:last]
                if claimed <= (theirs := subject_stems(clause)) and len(claimed) >= 0.6 * len(theirs):
                    # A denial earlier in the sentence, or above the item, may reach over this clause.
                    unsure = denies(f"{around} {unit.text[:first]}") or bool(
                        _TURNS & set(words(f"{around} {unit.text}"))
                    )
                    said = denies(text[start:end])
                    unsure = unsure or (not said and denies(text[:start].partition(",")[2] or text[:start]))
                    verdicts[bool(unsure) or denies(clause) == said] = unit.text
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


def likeliest_unit(text: str, seen: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """The unit that has most of an uncited claim's words, if any has."""
    said = subject_stems(text)
    shared = {unit: said & subject_stems(f"{unit.text} {unit.section}") for unit in seen}
    best = max(shared, key=lambda unit: len(shared[unit]), default=None)
    return (best,) if best and len(shared[best]) > max(1, len(said) / 2) else ()


def _roots(text: str) -> set[str]:
    return {each[:ROOT_LETTERS] for each in stems(text)}


def _opens(text: str, token: Token) -> bool:
    before = text[max(0, token.start - 8) : token.start].rstrip(" *_")
    return not before or before[-1] in ".:!?-–—•\"“‘'(|\n¿¡)"


def _is_short_for(name: str, known: str) -> bool:
    """Whether one is the other's initials or abbreviation."""
    capitals = " ".join(dict.fromkeys(token.text for token in tokenize(known) if token.text.isupper()))
    return Wording(known if name.isupper() else capitals).fit(name).coverage > 0.55
