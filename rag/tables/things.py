"""Which things a question names: one cell or row, or several to compare or add up."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise, starmap

from rag.question.parts import OPENS
from rag.tables.bind import Pick
from rag.tables.dating import dating
from rag.tables.request import CHANGES, PER_PERIOD, Request
from rag.tables.series import are_editions
from rag.tables.terms import span_of
from rag.text.words import has_digit

MOST_OPERANDS = 5
FIRM = 0.3
"""The share of a label that must be said to name a second thing."""
CONTRASTS = ("vs", "versus", "than", "minus", "compared", "over", "above", "between")
_LINKS = ("and", "or", "to", "from", "plus", "then", *CONTRASTS)


def named_things(request: Request, best: Pick, family: Sequence[Pick]) -> list[tuple[Pick, range]]:
    """A pick for each stretch of the question that names something else: "Leeds and York", "step 4 than step 3"."""
    picks = [pick for pick in family if _is_at_hand(request, pick, best) and (pick.keys or not best.keys)]
    chosen, (cuts, joins) = [], _cuts(request, best)
    for stretch in starmap(range, pairwise([0, *cuts, len(request.terms)])):
        placed = (pick for pick in picks if _is_placed(pick, best, stretch))
        chosen.append((max(placed, key=partial(_preference, request, best, stretch)), stretch))

    def outdoes(pick: Pick, stretch: range) -> list[bool]:
        own, rivals = _merit(request, pick, stretch), [other for other, at in chosen if at != stretch]
        return [own[0] >= (its := _merit(request, other, stretch))[0] and own[1:] > its[1:] for other in rivals]

    # A stretch that another's pick serves as well is only context.
    for thing in sorted(chosen, key=lambda thing: (sum(outdoes(*thing)), thing[0].score)):
        chosen = chosen if all(outdoes(*thing)) else [each for each in chosen if each is not thing]
    # A comma alone parts nothing that one pick names in full.
    is_one = not joins and all(pick.named.keys() <= best.named.keys() for pick, _ in chosen)
    return chosen[:MOST_OPERANDS] if chosen[1:] and not is_one else [(best, range(len(request.terms)))]


def _is_at_hand(request: Request, pick: Pick, best: Pick) -> bool:
    """A second thing is in another document only for a change between two dates, in files named alike."""
    one, two = pick.sheet.content, best.sheet.content
    return one is two or (len(request.dates) == 2 and request.compares and are_editions((one, two)))


def _cuts(request: Request, best: Pick) -> tuple[list[int], bool]:
    """The places after a joining word or a stop, but for those in the best pick's labels; and whether a word joins."""
    terms, text = request.terms, request.ask.text
    labels = " ".join([*best.first_cell.all_labels, *best.sheet.titles[-1:]]).lower()
    gaps = [(p, a, b) for p, (a, b) in enumerate(pairwise(terms), 1) if text[a.start : b.end].lower() not in labels]
    links = {place for place, a, _ in gaps if a.word in _LINKS and a.stem}
    if not request.compares:
        links -= {place for place in request.dates if terms[place].side == "from"}
    links |= {place for place, a, b in gaps if text[a.end : b.start] == " + " and not b.value}
    stops = {place for place, a, b in gaps if text[a.end : b.start].strip(" )") in tuple(",.?:;")}
    # What is said before a question is its setting, unless the question compares.
    if not (joins := bool(links or {*CHANGES, "sum"}.intersection(request.cues.values()))):
        stops = {place for place in stops if not OPENS.match(text[terms[place].start :])}
    return sorted(links | stops), joins


def _preference(request: Request, best: Pick, stretch: range, pick: Pick) -> tuple[float, ...]:
    """A stretch that names no column of its own has the best pick's table and column."""
    much, firmly, exactly = _merit(request, pick, stretch)
    own, its = (
        any(it.heads and p in stretch and p not in request.light for p, it in each.named.items())
        for each in (pick, best)
    )
    agrees = not its and (pick.sheet, pick.columns) == (best.sheet, best.columns)
    # An agreement's title spans all its years, so only the nearest date tells their tables apart.
    spans = [span_of(request.terms[p], request.ask.today.year) for p in request.dates if p in stretch]
    when = dating(pick.first_cell) if spans else None
    is_timely = bool(when and any(first <= when.first <= last for first, last in spans))
    is_timely &= bool(pick.columns) or not best.columns
    return much, firmly, is_timely, own, agrees, exactly, pick.score


def _is_placed(pick: Pick, best: Pick, stretch: range) -> bool:
    """Whether it keeps the wider names of the best: in "Leeds in May than in June", June is Leeds's too."""
    own = [each.column for p, each in pick.named.items() if p in stretch and not each.heads and each.column is not None]
    one, two = (each.sheet.rows[each.places[0]].cells for each in (pick, best))
    return all(key in pick.keys or one[key : key + 1] == [two[key]] for key in best.keys if key < min(own, default=0))


def _is_only_a_rank(request: Request, stretch: range) -> bool:
    """As the 3 of "Clerk 2 and 3" is, which borrows the rest of its name."""
    if request.wording.counted.isdisjoint(stretch):
        return False
    ranks = {*request.wording.counted, *(p - 1 for p in request.wording.counters), *request.dates, *request.light}
    return all(request.terms[p].is_stop or p in ranks for p in stretch)


def _merit(request: Request, pick: Pick, stretch: range) -> tuple[float, float, float]:
    """How much of a stretch it accounts for, how much of that firmly, and how few of its labels' words lie outside."""
    terms, said = request.terms, {p: request.weights[p] * pick.said[p] for p in stretch if p in pick.said}
    named = {p: pick.named[p] for p in said if p in pick.named and pick.named[p].coverage >= FIRM}
    outside = {terms[p].stem for each in named.values() for p, _ in each.said} - {terms[p].stem for p in stretch}
    outside -= PER_PERIOD  # It is said once for both things.
    if _is_only_a_rank(request, stretch):
        outside = {each for each in outside if has_digit(each)}
    firmly = sum(weight for p, weight in said.items() if p in named or terms[p].value)
    return round(sum(said.values()), 1), round(firmly, 1), sum(each.whole for each in named.values()) - len(outside) / 2
