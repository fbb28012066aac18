"""Exact answers about holidays and working days, and the same as look-ups for a model."""

from collections.abc import Mapping, Sequence
from datetime import date

from rag.answers import Answer, Choice
from rag.calendars.calendar import Calendar, Dated, left_out, line, period, quoted, uncovered
from rag.calendars.options import CalendarOptions
from rag.calendars.reading import may_hold_calendar, read_calendars
from rag.calendars.replies import LONGEST_STRETCH, reply, whole_list
from rag.calendars.request import bind, is_a_fact, picked_by, read_request
from rag.calendars.workdays import count_workdays
from rag.errors import PolicybotError
from rag.evidence import Evidence
from rag.library.view import Content
from rag.question.ask import Ask
from rag.tables.terms import read_terms
from rag.text.phrases import counted

CONFIDENCE = 0.9
MOST_CALENDARS = 8
Contents = Mapping[str, Content]


def wants_calendar(ask: Ask) -> bool:
    """Whether the question needs a calendar that a search in its own words may not find."""
    request = read_request(ask, frozenset())
    return bool(request and (request.counts_workdays or not request.unbound))


class CalendarAnswerer:
    def __init__(self, options: CalendarOptions) -> None:
        self._weekend = options.weekend_days

    def propose(self, ask: Ask, contents: Contents) -> Answer | None:
        """Any calendar in `contents` may answer. `not_found` means that it is sure to lack the year asked for."""
        if not (request := read_request(ask, self._weekend)):
            return None
        every = [each for content in contents.values() for each in read_calendars(content)]
        bound = {id(each): binding for each in every if (binding := bind(request, each))}
        firmest = max((weight for weight, _ in bound.values()), default=0)
        meant = [each for each in every if id(each) in bound and bound[id(each)][0] == firmest]
        around = read_terms(ask.background)
        if site := " ".join(term.text for n, term in enumerate(around) if is_a_fact(around, n) and not term.value):
            meant = picked_by(site, meant)
        own = picked_by(ask.profile.office, meant) or picked_by(ask.profile.country, meant) or meant
        tried = [(each, reply(request, each, bound[id(each)][1])) for each in own]
        able = [each for each, answer in tried if not answer or answer.status == "answered"]
        current = [each for each in able if each.covers(ask.today, ask.today) and not request.periods.stretches]
        kept = {id(each) for each in current or able or own[:1]}
        replies = [(each, answer) for each, answer in tried if answer and id(each) in kept]
        # One calendar may not speak for another that could not answer, or that the question did not rule out.
        if not replies or len(replies) < len(kept) or (not able and not firmest and len(meant) < len(every)):
            return None
        if not able and any(may_hold_calendar(each, request.periods.stretches) for each in contents.values()):
            return None
        answer, used = _as_one(ask, replies), f"I used “{replies[0][0].label}”"
        notes = [f"{used}, going by your profile."] * (len(own) < len(meant))
        working = [f"{used}."] * (len(replies) == 1 < len(every) and bool(able) and not notes)
        added = {"notes": answer.notes + notes, "working": answer.working + working}
        return answer.model_copy(update=added | {"confidence": CONFIDENCE * (answer.status == "answered")})

    def holidays(self, contents: Contents, first: date, last: date, place: str, today: date) -> list[Evidence]:
        """For each calendar that `place` may mean: the rows in the stretch, then the list that they make."""
        results = []
        for calendar in self._covering(contents, first, last, place):
            found = calendar.between(first, last)
            listed = [each for each in found if each.days]
            ahead = sum(each.days[-1] >= today for each in listed)
            text = f"{counted(len(listed), 'holiday')} in {period(first, last)}, {ahead} still to come."
            text = f"{text} {'; '.join(map(line, listed))}"
            results += _computed(calendar, found, text, left_out(found) + quoted(calendar.remarks))
        return results

    def workdays(self, contents: Contents, first: date, last: date, place: str, today: date) -> list[Evidence]:
        """For each calendar that `place` may mean: the holidays that were taken off, then the count."""
        results = []
        for calendar in self._covering(contents, first, last, place):
            count = count_workdays(calendar, first, last, self._weekend)
            working = count.working + count.doubts + left_out(calendar.between(first, last))
            results += _computed(calendar, count.off, count.text, working)
        return results

    def _covering(self, contents: Contents, first: date, last: date, place: str) -> list[Calendar]:
        if first > last or last - first > LONGEST_STRETCH or not 1900 < first.year < 2100:
            raise PolicybotError("Give a first day and a last day, in that order and at most five years apart.")
        calendars = [each for content in contents.values() for each in read_calendars(content)]
        if not calendars:
            raise PolicybotError("These documents hold no holiday calendar whose dates can be read.")
        calendars = picked_by(place, calendars) or calendars
        covering = [each for each in calendars if each.covers(first, last)]
        if not covering:
            raise PolicybotError(" ".join(uncovered(each, first, last) for each in calendars[:MOST_CALENDARS]))
        return covering[:MOST_CALENDARS]


def _computed(calendar: Calendar, rows: list[Dated], text: str, working: list[str]) -> list[Evidence]:
    basis = tuple(dict.fromkeys([each.holiday.evidence for each in rows] or whole_list(calendar, [])))
    text = f"{calendar.label}: {text.strip()}"
    return [*basis, Evidence(basis[0].content, basis[0].block_number, text, basis=basis, working=tuple(working))]


def _as_one(ask: Ask, replies: Sequence[tuple[Calendar, Answer]]) -> Answer:
    """The answer that the calendars agree on; or else a question back."""
    answers = [answer for _, answer in replies]
    # Two copies of one calendar may spell a holiday differently, and still give one count.
    if len({(str(each.values if each.working else each.text), str(each.table)) for each in answers}) == 1:
        return answers[0]
    labels = [calendar.label for calendar, _ in replies[:MOST_CALENDARS]]
    choices = [Choice(label=label, question=f"{label}: {ask.text}", about="office") for label in labels]
    return Answer(status="clarify", text="The calendars differ. Which is yours?", choices=choices)
