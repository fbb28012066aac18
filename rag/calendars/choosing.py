"""Whose calendar a question means, and which of its holidays it names."""

from collections.abc import Collection, Sequence

from rag.calendars.calendar import Calendar, Holiday
from rag.calendars.request import Request
from rag.calendars.words import GENERAL
from rag.tables.match import LIKELY, Wording
from rag.text.words import phrase, searchable

MENTIONED, HEADED, LABELLED = 1, 2, 3
"""How firmly a word names a calendar: its document uses the name, a heading has it, or it is the site's own."""


def picked_by(text: str, calendars: Sequence[Calendar]) -> list[Calendar]:
    """The calendars that some words about a place fit best, or none."""
    wording = Wording(text)
    places = [n for n, term in enumerate(wording.terms) if not (term.is_stop or term.value or term.stem in GENERAL)]
    scores = [sum(_naming(wording, calendar, places).values()) for calendar in calendars]
    return [calendar for calendar, score in zip(calendars, scores, strict=True) if score == max(scores) > 0]


def without_repeats(calendars: Sequence[Calendar]) -> list[Calendar]:
    """Drops a handbook's standing list where a year's calendar gives the dates of the same holidays."""
    dated = [each.names for each in calendars if each.reach]
    return [
        one for one in calendars if one.reach or all(len(one.names - names) * 4 > len(one.names) for names in dated)
    ]


def bind(request: Request, calendar: Calendar) -> tuple[int, list[Holiday]] | None:
    """How firmly the question names this calendar, and the holidays that it names. None if a word is left over."""
    terms, weights = request.wording.terms, _naming(request.wording, calendar, request.strange)
    # "Canada" is a site, and "Canada Day" a holiday.
    sites = {n for n in weights if weights[n] > MENTIONED and "day" not in (each.word for each in terms[n + 1 : n + 2])}
    named, said = ([], set()) if request.counts_workdays else _named(request, calendar, request.unbound - sites)
    weights = {n: weight for n, weight in weights.items() if n not in said}
    lacks_kind = request.optional and not named and not any(each.optional for each in calendar.holidays)
    return None if lacks_kind or request.unbound - said - weights.keys() else (sum(weights.values()), named)


def _naming(wording: Wording, calendar: Calendar, places: Collection[int]) -> dict[int, int]:
    terms = wording.terms
    proper = [n for n in places if terms[n].text[0].isupper() or terms[n - 1].word in ("in", "at")]
    weights = {n: MENTIONED for n in proper if terms[n].stem in calendar.mentions}
    for weight, label in (*((HEADED, text) for text in calendar.scope), (LABELLED, calendar.label)):
        weights |= {n: weight for n in places if wording.fit(label).said.get(n, 0) >= LIKELY}
    return {n: weight for n, weight in weights.items() if not terms[n].denied}


def _named(request: Request, calendar: Calendar, free: frozenset[int]) -> tuple[list[Holiday], set[int]]:
    wording, found = request.wording, []
    for holiday in calendar.holidays:
        fit = wording.fit(holiday.name)
        in_full = " " in holiday.name and f" {phrase(holiday.name)} " in searchable(wording.text)
        said = {n for n in free if fit.said.get(n, 0) >= LIKELY or (in_full and wording.terms[n].text in holiday.name)}
        # Many holidays are someone's birthday, and the asker's is not among them.
        if any(wording.terms[n].word != "birthday" for n in said) or (in_full and holiday.name.endswith(" Day")):
            exact = in_full or (
                all(term.stem in GENERAL for term in fit.missing) and not holiday.name.startswith("Day")
            )
            found.append((holiday, said, exact))
    found = [each for each in found if not any(each[1] < other[1] for other in found)]
    if not request.has("days dates holidays"):
        found = [each for each in found if each[2] or not any(other[2] and other[1] == each[1] for other in found)]
    return [holiday for holiday, _, _ in found], {n for _, said, _ in found for n in said}
