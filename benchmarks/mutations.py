"""Makes a right claim wrong, by changing one value in it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from rag.evidence import Evidence
from rag.text.values import Contact, DateSpan, Found, Number, find_values
from rag.verification.verifier import Claim, Support

CONTACTS, DIGITS, UNITS, CELLS = "contacts and links", "digits", "units", "neighbouring cells"
OTHERS_CONTACT = "another's contact"

_OTHER_UNIT = {"minute": "hour", "hour": "day", "day": "week", "week": "month", "month": "year", "year": "month"}
_OTHER_UNIT |= {"$": "€", "€": "£", "£": "$", "₹": "$", "mile": "km", "km": "mile"}
_UNIT = re.compile("|".join(map(re.escape, _OTHER_UNIT)))
_PERIOD = re.compile(r" (?:a|per|each) (hour|day|week|month|year)\b")
_NUMBERING = re.compile(r"\d\d?[.)] ")
_AMOUNT = re.compile(r"\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?")


def mutations(claim: Claim, support: Support, seen: Sequence[Evidence]) -> Iterator[tuple[str, Claim]]:
    """Each kind of change to each of a claim's values. The same claim always gives the same changes."""
    text, chance = claim.text, Random(claim.text)

    def changed(start: int, end: int, new: str) -> Claim:
        return replace(claim, text=text[:start] + new + text[end:])

    numbering = _NUMBERING.match(text)
    for found in find_values(text, intervals=False)[bool(numbering) :]:
        if isinstance(found.value, Contact):
            yield CONTACTS, changed(found.start, found.end, _misspelled(found, chance))
            if others := _other_contacts(found.value, text, seen):
                other, unit = chance.choice(others)
                yield OTHERS_CONTACT, replace(changed(found.start, found.end, other), evidence=(*claim.evidence, unit))
        elif isinstance(found.value, Number | DateSpan):
            if any(map(str.isdigit, found.text)):
                yield DIGITS, changed(found.start, found.end, _with_another_digit(found.text, chance))
            if isinstance(found.value, Number) and (unit_word := _UNIT.search(found.text)):
                yield UNITS, changed(*(found.start + edge for edge in unit_word.span()), _OTHER_UNIT[unit_word[0]])
            if period := _PERIOD.match(text, found.end):
                yield UNITS, changed(*period.span(1), _OTHER_UNIT[period[1]])
    for cell in support.evidence:
        if cell.column is not None and (place := _place_of(cell.text, text, support.values)):
            for row, value in _beside(cell):
                cited = tuple(row if unit.key[:3] == cell.key[:3] else unit for unit in claim.evidence)
                yield CELLS, replace(changed(*place, value), evidence=cited)


def _with_another_digit(text: str, chance: Random) -> str:
    place = chance.choice([place for place, character in enumerate(text) if character.isdigit()])
    return text[:place] + chance.choice([digit for digit in "123456789" if digit != text[place]]) + text[place + 1 :]


def _misspelled(found: Found, chance: Random) -> str:
    if isinstance(found.value, Contact) and found.value.kind == "phone":
        return _with_another_digit(found.text, chance)
    text = found.text
    place = chance.choice([place for place in range(text.find("//") + 1, len(text)) if text[place].isalnum()])
    return text[:place] + ("q" if text[place].lower() != "q" else "z") + text[place + 1 :]


def _other_contacts(contact: Contact, text: str, seen: Sequence[Evidence]) -> list[tuple[str, Evidence]]:
    return [
        (found.text, unit)
        for unit in seen
        for found in find_values(unit.text)
        if isinstance(found.value, Contact) and found.value.kind == contact.kind and found.text not in text
    ]


def _core(cell: str) -> str | None:
    """A cell's one value, less the currency sign or unit that a claim may word in its own way."""
    values = find_values(cell, intervals=False)
    if len(values) != 1:
        return None
    digits = _AMOUNT.search(values[0].text) if isinstance(values[0].value, Number) else None
    return digits[0] if digits else values[0].text


def _place_of(cell: str, text: str, values: Sequence[str]) -> tuple[int, int] | None:
    for value in values:
        if (core := _core(value)) and core.replace(",", "") == (_core(cell) or "").replace(",", ""):
            start = text.index(value) + value.index(core)
            return start, start + len(core)
    return None


def _beside(cell: Evidence) -> Iterator[tuple[Evidence, str]]:
    """The other values of the same sort on its four sides, each with the row that a model would cite for it."""
    assert cell.block.table and cell.row and cell.column is not None
    rows = cell.block.table.data_rows()
    here = rows.index(cell.row)
    for row, column in (
        (here, cell.column - 1),
        (here, cell.column + 1),
        (here - 1, cell.column),
        (here + 1, cell.column),
    ):
        if 0 <= row < len(rows) and 0 <= column < len(cell.row.cells):
            other = rows[row].cells[column]
            if (core := _core(other)) and core != _core(cell.text):
                sorts = {type(find_values(each, intervals=False)[0].value) for each in (other, cell.text)}
                if len(sorts) == 1:
                    yield Evidence.of_row(cell.content, cell.block_number, rows[row]), core
