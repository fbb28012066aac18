"""Plan a question, choose its calendar and its year, and run the plan. Two calendars are never mixed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from threading import Lock

from cachetools import LRUCache, cached

from rag.answers import Answer, Choice, Passage, Proposal, Question
from rag.calendars import wording
from rag.calendars.choosing import TITLE, Source, best_named, has_word, holidays_named, likely_years, names_in
from rag.calendars.holidays import Calendar, Holiday, Period
from rag.calendars.listing import answer_dates, answer_list
from rag.calendars.options import CalendarOptions
from rag.calendars.plans import Holidays, Workdays, plan_question
from rag.calendars.words import HOLIDAY, telling_words, words_of
from rag.calendars.workdays import answer_workdays
from rag.library.view import Content
from rag.question.periods import Stretch, resolve, stated_year
from rag.text.values import DateSpan

SURE, LIKELY, DOUBTFUL = 0.97, 0.6, 0.45
MOST_UNEXPLAINED = 3
MOST_CHOICES = 5
LEADING_PASSAGES = 2


@dataclass(frozen=True)
class _Reading:
    """A calendar that may be meant, and the holidays of it that the question names."""

    source: Source
    calendar: Calendar
    named: list[Holiday]


def asks_calendar(text: str) -> bool:
    """Whether the question needs a calendar among its passages, though it may not use the word."""
    plan = plan_question(text, date.today(), frozenset())
    return isinstance(plan, Workdays) or (plan is not None and not plan.needs_name)


def propose_from_calendars(
    question: Question, passages: Sequence[Passage], contents: Sequence[Content], options: CalendarOptions
) -> Proposal | None:
    plan = plan_question(question.text, question.today, options.weekend_days)
    if plan is None:
        return None
    sources = {content.version.id: _source(content) for content in contents}
    words = telling_words(plan.rest)
    readings = _readings(plan, list(sources.values()), words, telling_words(question.background))
    if not readings:
        return _no_calendar() if isinstance(plan, Workdays) else None
    source, calendar = readings[0].source, readings[0].calendar
    unexplained = set() if readings[0].named else {word for word in words if not source.weight(word, calendar)}
    if isinstance(plan, Holidays) and not readings[0].named:
        if _listed_elsewhere(words, readings[0], passages, sources):
            return None
        # "Closed" and "days off" have other uses, so only with the word itself may much go unexplained.
        is_plain = (plan.stretches or plan.weekdays) and "holiday" in plan.rest.lower()
        if len(unexplained - names_in(plan.rest)) > (MOST_UNEXPLAINED if is_plain else 0):
            return None
    if refusal := _for_someone_else(plan, readings[0], unexplained, sources.values()):
        return refusal
    try:
        answer = _answer(plan, readings, question)
    except ValueError:
        text = "I cannot use those dates: the end must be after the start, and within three years of it."
        answer = Answer(status="not_found", text=text)
    vague = isinstance(plan, Holidays) and unexplained and not (plan.stretches or plan.weekdays)
    return _proposal(answer, DOUBTFUL if vague else SURE) if answer else None


@cached(LRUCache(maxsize=256), key=lambda content: content.version.id, lock=Lock())
def _source(content: Content) -> Source:
    return Source.of(content)


def _proposal(answer: Answer, strength: float) -> Proposal:
    return Proposal(answer=answer.model_copy(update={"confidence": strength}), strength=strength)


def _no_calendar() -> Proposal:
    text = "I found no holiday calendar with dates, so I cannot count working days. Upload one and ask again."
    return _proposal(Answer(status="not_found", text=text), LIKELY)


def _readings(
    plan: Workdays | Holidays, sources: list[Source], words: set[str], background: set[str]
) -> list[_Reading]:
    readings = []
    for source, calendar in best_named(sources, words, background):
        owner = {word for word in words if source.weight(word, calendar) >= TITLE}
        named = holidays_named(calendar, plan.rest, owner) if isinstance(plan, Holidays) else []
        readings.append(_Reading(source, calendar, named))
    if with_names := [reading for reading in readings if reading.named]:
        return with_names
    return [] if isinstance(plan, Holidays) and plan.needs_name else readings


def _listed_elsewhere(words: set[str], best: _Reading, passages: Sequence[Passage], sources: dict[str, Source]) -> bool:
    """Whether the question names a document that lists its holidays without dates."""
    if any(best.source.weight(word, best.calendar) >= TITLE for word in words):
        return False
    leading = [sources.get(p.version_id) for p in passages[:LEADING_PASSAGES] if HOLIDAY.search(p.chunk.search_text)]
    return any(source and not source.calendars and words & source.title_words for source in leading)


def _for_someone_else(
    plan: Workdays | Holidays, best: _Reading, unexplained: set[str], sources: Iterable[Source]
) -> Proposal | None:
    """A refusal, where the question names an employer or site and the calendar is plainly another's."""
    sites = [calendar.site for calendar in best.source.calendars if calendar.site]
    elsewhere = {name for source in sources for name in source.title_words & source.proper_names & unexplained}
    # A calendar that names nobody belongs to whoever the other documents name.
    names = names_in(plan.rest) | elsewhere if sites or best.source.title_words else names_in(plan.rest) - elsewhere
    if not (unknown := {name for name in names & unexplained if not has_word(best.source.words, name)}):
        return None
    name = " ".join(word for word in words_of(plan.rest) if word.lower() in unknown)
    covered = f" {best.calendar.content.version.name} has {wording.joined(sites)}." if sites else ""
    answer = Answer(status="not_found", text=f"I found no holiday calendar that names “{name}”.{covered}")
    return _proposal(answer, SURE if sites or isinstance(plan, Workdays) else LIKELY if plan.stretches else DOUBTFUL)


def _answer(plan: Workdays | Holidays, readings: list[_Reading], question: Question) -> Answer | None:
    years = likely_years(plan.stretches, question.today)
    if isinstance(plan, Holidays) and not stated_year(plan.stretches):
        # An old calendar's list is still worth showing, since the answer names its year.
        years += sorted({year for reading in readings for year, _ in reading.calendar.months}, reverse=True)
    for year in years:
        found = [(r, periods) for r in readings if (periods := _periods(plan, r.calendar, year, question.today))]
        # A calendar made for that year says more than one that names none.
        found = [pair for pair in found if pair[0].calendar.months] or found
        if answers := [(r.calendar, answer) for r, periods in found if (answer := _run(plan, r, periods, question))]:
            answer = _one_of(answers, question)
            if year != years[0] and answer.status == "answered":
                note = f"I have no calendar for {years[0]}, so this is for {year}."
                answer = answer.model_copy(update={"notes": [note, *answer.notes]})
            return answer
    if readings[0].named and all(_periods(plan, reading.calendar, years[0], question.today) for reading in readings):
        return None
    asked = wording.joined(map(wording.period_name, resolve(plan.stretches or [Stretch(DateSpan())], years[0])))
    return Answer(
        status="not_found", text=f"I have no calendar for holidays {asked}: {wording.coverage(readings[0].calendar)}."
    )


def _periods(plan: Workdays | Holidays, calendar: Calendar, year: int, today: date) -> list[Period]:
    """The periods asked about, if the calendar covers them."""
    periods = resolve(plan.stretches or [Stretch(DateSpan())], year)
    if not plan.stretches and calendar.months and any(covered == year for covered, _ in calendar.months):
        first, last = (DateSpan(*month) for month in (min(calendar.months), max(calendar.months)))
        # The whole of a calendar that runs from summer to summer, or has a next holiday in another year.
        if not calendar.covers(periods[0]) or (isinstance(plan, Holidays) and plan.next_only):
            return [Period(first.first, last.last)] if first.first <= today or year == first.year else []
    if isinstance(plan, Workdays) and year > today.year == likely_years(plan.stretches, today)[0]:
        return []
    return periods if all(map(calendar.covers, periods)) else []


def _run(plan: Workdays | Holidays, reading: _Reading, periods: list[Period], question: Question) -> Answer | None:
    calendar = reading.calendar
    if isinstance(plan, Workdays):
        return answer_workdays(plan, calendar, periods)
    if reading.named:
        return answer_dates(calendar, reading.named, periods)
    return answer_list(plan, calendar, periods, question.today)


def _one_of(answers: list[tuple[Calendar, Answer]], question: Question) -> Answer:
    """The answer where all the calendars that may be meant agree; otherwise a question back."""
    if len({(answer.text, str(answer.table)) for _, answer in answers}) == 1:
        return answers[0][1]
    labels = [calendar.site or calendar.content.version.name for calendar, _ in answers[:MOST_CHOICES]]
    return Answer(
        status="clarify",
        text=f"Which calendar do you mean: {' or '.join(labels)}?",
        choices=[Choice(label=label, question=f"{question.text} ({label.rsplit('.', 1)[0]})") for label in labels],
    )
