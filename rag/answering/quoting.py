"""A quotation from the best passages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from rag.answering.confidence import signals_of
from rag.answering.excerpts import GAP, LONGEST_LABEL, Excerpt, needed_with, size, whole_list
from rag.answering.pool import Pool, Section
from rag.answering.rates import apply_rate
from rag.answers import Answer
from rag.documents import unlinked
from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.retrieval.candidates import Candidate
from rag.retrieval.units import in_order
from rag.tables.execute import Result
from rag.tables.match import Wording
from rag.tables.terms import STARTS, span_of, years_in
from rag.text.phrases import spelled
from rag.text.values import Code
from rag.text.words import RANKS, words
from rag.weights import Signals, Weights, weigh

SHORT, LONG, LONGEST = 600, 1450, 2200
"""Characters for an answer, for a list or procedure, and for numbered steps that would otherwise be cut."""
SECTIONS = 2
REACH, OTHER_SECTION = 4.5, 3.0
"""How far a unit may trail the best and still be quoted; and still open a second excerpt."""
CLEAR_LEAD, WORKING = 1.0, 60
"""How far a rate must lead another to be applied, and the characters that are kept for its working."""
CUT = "It goes on in the document."


@dataclass(frozen=True)
class Quotation:
    excerpts: Sequence[Excerpt]
    signals: Signals
    is_cut: bool = False
    product: Result | None = None
    """Its rate, applied to the asker's own figure."""

    def chance(self, weights: Weights) -> float:
        return min(1 / (1 + math.exp(-weigh(self.signals, weights.confidence))), weights.surest)

    def cannot_answer(self, ask: Ask) -> bool:
        """It lacks the address that is wanted, or has another's. A row with no contact says nothing sure of "who"."""
        is_rows = all(unit.row or unit.leads for unit in self.excerpts[0].units)
        needs_address = ask.wants in ("link", "contact") or (ask.wants == "who" and is_rows)
        is_anothers = ask.contacts and ask.wants != "who" and self.signals.get("lacks_name")
        # A step or a code is a table's to look up. Where that failed, its rows are likely to be the neighbours.
        wording = Wording(ask.text)
        has_rank = wording.counters or any(it.stem in RANKS or isinstance(it.value, Code) for it in wording.terms)
        are_neighbours = is_rows and has_rank and not self.product
        lacks_address = needs_address and not ask.wanted(self.excerpts[0].text)
        return bool(is_anothers or are_neighbours or lacks_address or self._is_outdated(ask))

    def _is_outdated(self, ask: Ask) -> bool:
        """What is dated for this year or the last says nothing sure of a year to come."""
        asked = min((span_of(term, 0)[0].year for term in years_in(ask.text)), default=0)
        text = labelled(self.excerpts) if asked > ask.today.year else ""
        # A rule that starts on a date goes on after it, and an old year is more likely that of a law.
        last = max((span_of(term, 0)[1].year for term in years_in(text)), default=0)
        return ask.today.year - 1 <= last < asked and STARTS.isdisjoint(words(text))

    def answer(self, ask: Ask, confidence: float) -> Answer:
        text = labelled(self.excerpts)
        if self.is_cut or len(text) > 2 * LONGEST:
            text = f"{text if len(text) <= 2 * LONGEST else text[:LONGEST].rsplit(' ', 1)[0]}\n{GAP} {CUT}"
        wanted = [found.text for found in ask.wanted(self.excerpts[0].text)]
        if product := self.product:
            text, wanted = f"{text}\nAt this rate: {product.working[0]}.", [product.text]
        return Answer(
            status="answered",
            text=text,
            working=product.working if product else [],
            # Of several figures, code cannot say which is the answer.
            values=wanted if len(set(wanted)) == 1 else [],
            citations=[citation for excerpt in self.excerpts for citation in excerpt.citations()],
            confidence=confidence,
        )


def labelled(excerpts: Sequence[Excerpt]) -> str:
    """Each under its section. Documents may disagree, so where there are two, each is named with its date."""
    contents = [excerpt.units[0].content for excerpt in excerpts]
    lines = []
    for excerpt, content in zip(excerpts, contents, strict=True):
        label = excerpt.label
        if len({each.version.id for each in contents}) > 1:
            dated = f", effective {spelled(content.document.effective)}" if content.document.effective else ""
            label += f" ({content.version.name}{dated})"
        lines.append(f"{label}: {excerpt.text}".replace(": \n", ":\n", 1))
    return "\n".join(lines)


def quote(ask: Ask, candidates: Sequence[Candidate]) -> Quotation | None:
    """The best unit with all that it needs, then the next best for as long as there is room."""
    pool = Pool(candidates)
    wants_list = ask.wants in ("list", "steps")
    chosen: dict[Section, list[Evidence]] = {}
    is_cut = False
    linked = None if ask.wants in ("link", "steps", "who") or len(ask.contacts) > 1 else pool.ranked[:1]
    first, product = _rated(ask, pool)
    room = LONG if wants_list else SHORT - WORKING * bool(product)

    def with_room(key: Section, more: Sequence[Evidence]) -> bool:
        tried = chosen | {key: in_order([*chosen.get(key, ()), *more])}
        return len(labelled([Excerpt(units, linked) for units in tried.values()])) <= room

    for unit in sorted(pool.ranked, key=lambda unit: unit is not first):
        key, behind = pool.section_of[unit], pool.behind(unit)
        if chosen and (behind > REACH or (key not in chosen and (behind > OTHER_SECTION or len(chosen) == SECTIONS))):
            continue
        if unit in chosen.get(key, ()) or _is_neighbour(unit, chosen.get(key, ()), pool):
            continue
        used = sum(len(unlinked(each.text)) for each in chain([unit], *chosen.values()))
        if (chosen and used > room) or not (needed := needed_with(unit, pool.sections[key])):
            continue
        whole = whole_list(unit, pool.sections[key])
        # One band or item of several, unasked, would pass for the rule.
        is_stray_row = unit.row and chosen and not _is_picked(unit, pool)
        is_short = whole and not any(_is_picked(each, pool) for each in whole) and with_room(key, whole)
        if is_stray_row or is_short or (wants_list and _fits(whole, ask)):
            needed = whole
        if not chosen:
            chosen[key] = in_order([unit, *within(in_order(needed), LONGEST)])
            is_cut = len(chosen[key]) < len(set(needed))
        elif needed and with_room(key, needed):
            chosen[key] = in_order([*chosen.get(key, ()), *needed])
    if not chosen:
        return None
    excerpts = [Excerpt(units, linked) for units in chosen.values()]
    signals = signals_of(ask, excerpts, pool.judged, candidates[0].signals.get("small", 0.0))
    return Quotation(excerpts, signals, is_cut, product)


def _rated(ask: Ask, pool: Pool) -> tuple[Evidence, Result] | tuple[None, None]:
    """The likeliest sentence with a rate for the asker's own figure, if no other such rate comes near it."""
    near = [unit for unit in pool.ranked if ask.values and pool.behind(unit) <= REACH and not unit.leads]
    rated = [(unit, product) for unit in near if (product := apply_rate(ask, unit.text))]
    rivals = [pool.behind(unit) for unit, product in rated if product.text != rated[0][1].text]
    is_clear = rated and pool.behind(rated[0][0]) + CLEAR_LEAD <= min([OTHER_SECTION, *rivals])
    return rated[0] if is_clear else (None, None)


def _fits(whole: Sequence[Evidence], ask: Ask) -> bool:
    """Steps and a list that was asked for come whole. Of long bullets or rows, only the ones that matter do."""
    if not whole or size(whole) <= LONG - 2 * LONGEST_LABEL:
        return bool(whole)
    return not whole[-1].row and (ask.wants == "list" or any(each.text[0].isdigit() for each in whole[:2]))


def _is_neighbour(unit: Evidence, chosen: Sequence[Evidence], pool: Pool) -> bool:
    """Whether it is another band or row than the one that the question's own figure or name picks."""
    others = [each for each in chosen if each.block is unit.block and each.block.type in ("list", "table")]
    return not _is_picked(unit, pool) and any(_is_picked(each, pool) for each in others)


def _is_picked(unit: Evidence, pool: Pool) -> bool:
    return unit in pool.judged and bool(pool.judged[unit].signals.get("picked"))


def within(units: Sequence[Evidence], room: int) -> list[Evidence]:
    kept = list(units[:2])
    for unit in units[2:]:
        if size([*kept, unit]) > room:
            break
        kept.append(unit)
    return kept[:-1] if len(kept) > 1 and kept[-1].leads else kept
