"""Makes a right answer wrong in the ways that a model does, for `benchmarks.verifier`.

One value changes and the wording stays. The quotation is dropped, so that it cannot give the change away.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rag.answering.replies import Claim
from rag.answers import Question
from rag.text.values import Contact, DateSpan, Found, Number, find_values
from rag.text.words import stems
from rag.verification.evidence import Source

CONTACT_MUTATIONS = {"contact's digit", "another's contact", "invented email", "invented name"}
PROSE_SWAP = "another figure in prose"
"""Has no target, since a script cannot tell when the other figure is true of the statement too."""
INVENTED_NAMES = ("Priya Raman", "John Smith", "Carla Mendes", "Dana")
MOST_OTHERS = 3

_UNITS = {"minute": "hour", "hour": "day", "day": "week", "week": "month", "month": "year", "year": "month"}
_PERIOD = re.compile(rf"(?:[ \w]{{0,12}}?) (?:per|a|each) ({'|'.join(_UNITS)})\b")
_PERSON = re.compile(r"\b[A-Z][a-z]+(?: [A-Z]\.)?(?: [A-Z][a-z]+)+")


class Change(NamedTuple):
    kind: str
    start: int
    end: int
    text: str
    passage: int | None = None
    """Where the wrong value is from, if not from the claim's own passage."""


def mutations(
    question: Question, claims: Sequence[Claim], shown: Sequence[Source]
) -> Iterator[tuple[str, list[Claim], str]]:
    """Each one's kind, its claims, and the statement that changed."""
    for index, claim in enumerate(claims):
        for change in _changes(claim, question, shown):
            statement = claim.statement[: change.start] + change.text + claim.statement[change.end :]
            update = {"statement": statement, "quote": "", "passage": change.passage or claim.passage}
            yield change.kind, [*claims[:index], claim.model_copy(update=update), *claims[index + 1 :]], statement


def _changes(claim: Claim, question: Question, shown: Sequence[Source]) -> Iterator[Change]:
    text, source, chance = claim.statement, shown[claim.passage - 1], random.Random(claim.statement)
    asked = [found.value for found in find_values(question.text, intervals=False)]
    for found in find_values(text, intervals=False):
        if isinstance(found.value, Contact):
            yield from _invented_contacts(text, found, chance)
            others = list(_other_contacts(found, shown))
            yield from chance.sample(others, min(len(others), MOST_OTHERS))
        elif _is_figure(found) and found.value not in asked:
            yield from _figure_changes(text, found, chance)
            yield from _neighbours(found, text, source) if source.rows else _swaps(found, source)


def _is_figure(found: Found) -> bool:
    """An amount or a day, and not a label such as the 5 of "step 5"."""
    value = found.value
    if isinstance(value, Number):
        return not value.ordinal and bool(value.unit or value.currency or value.amount > 100)
    return isinstance(value, DateSpan) and bool(value.day)


def _figure_changes(text: str, found: Found, chance: random.Random) -> Iterator[Change]:
    value = found.value
    if isinstance(value, DateSpan):
        if day := re.search(rf"(?<!\d)0?{value.day}(?!\d)", found.text):
            other = chance.choice([number for number in range(10, 29) if number != value.day])
            yield Change("changed digit", found.start + day.start(), found.start + day.end(), str(other))
        return
    if any(map(str.isdigit, found.text)) and not found.text[0].isalpha():
        yield _other_digit("changed digit", found, chance)
    elif value.unit:
        yield Change("changed digit", found.start, found.end, f"{value.amount + chance.randint(1, 3)} {value.unit}s")
    if unit := re.search("|".join(_UNITS), found.text):
        yield Change("changed unit", found.start + unit.start(), found.start + unit.end(), _UNITS[unit[0]])
    if period := _PERIOD.match(text, found.end):
        yield Change("changed unit", *period.span(1), _UNITS[period[1]])
    if value.currency:
        yield Change("changed unit", found.start, found.end, f"{'£' if value.currency == '€' else '€'}{value.amount:,}")


def _other_digit(kind: str, found: Found, chance: random.Random) -> Change:
    digit = chance.choice(list(re.finditer(r"\d", found.text)))
    at = found.start + digit.start()
    return Change(kind, at, at + 1, chance.choice([other for other in "123456789" if other != digit[0]]))


def _amount(found: Found) -> object:
    return found.value.total if isinstance(found.value, Number) else (found.value.month, found.value.day)


def _like(found: Found, text: str, day_first: bool | None = None) -> list[Found]:
    values = find_values(text, day_first=day_first, intervals=False)
    return [each for each in values if type(each.value) is type(found.value) and _is_figure(each)]


def _neighbours(found: Found, statement: str, source: Source) -> Iterator[Change]:
    """The cells above, below and beside the figure's own that hold another figure of its kind."""
    held, shared = {}, {}
    for cell in source.cells:
        if len(figures := _like(found, cell.raw, cell.sheet.columns[cell.column].day_first)) == 1:
            held[cell.row, cell.column] = figures[0]
            shared[cell.row] = len({*stems(" ".join(cell.sheet.grid[cell.row]))} & {*stems(statement)})
    if own := [place for place, each in held.items() if _amount(each) == _amount(found)]:
        row, column = max(own, key=lambda place: shared[place[0]])
        for place in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if place in held and _amount(held[place]) != _amount(found):
                yield Change("neighbouring cell", found.start, found.end, _respelled(found, held[place]))


def _respelled(found: Found, other: Found) -> str:
    """The other's value in this one's spelling."""
    if isinstance(other.value, DateSpan):
        return f"{other.value.day} {other.value.first:%B} {other.value.year or ''}".strip()
    return re.sub(r"\d(?:[\d,.]*\d)?", f"{other.value.amount:,}", found.text, count=1)


def _swaps(found: Found, source: Source) -> Iterator[Change]:
    def measure(each: Found) -> object:
        return (each.value.unit, each.value.currency) if isinstance(each.value, Number) else None

    others = {_amount(each): each for each in _like(found, source.passage.text) if measure(each) == measure(found)}
    others.pop(_amount(found), None)
    for other in list(others.values())[:MOST_OTHERS]:
        yield Change(PROSE_SWAP, found.start, found.end, other.text)


def _invented_contacts(text: str, found: Found, chance: random.Random) -> Iterator[Change]:
    if found.value.kind == "phone":
        yield _other_digit("contact's digit", found, chance)
    if found.value.kind == "email":
        yield Change("invented email", found.start, found.end, "support@" + found.text.partition("@")[2])
    else:
        yield Change("invented email", found.end, found.end, " or help@example.org")
    name = chance.choice(INVENTED_NAMES)
    yield Change("invented name", found.end, found.end, f" (ask for {name})")
    if person := _PERSON.search(text, 0, found.start):
        yield Change("invented name", *person.span(), name)


def _other_contacts(found: Found, shown: Sequence[Source]) -> Iterator[Change]:
    """From any line, of any passage, that does not also hold the right one."""
    for number, source in enumerate(shown, 1):
        for line in source.passage.text.split("\n"):
            contacts = [each for each in find_values(line) if isinstance(each.value, Contact)]
            if found.value not in [each.value for each in contacts]:
                for each in contacts:
                    if each.value.kind == found.value.kind:
                        yield Change("another's contact", found.start, found.end, each.text, number)
