"""The closest passages, for a question that nothing answers surely."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from rag.answering.excerpts import GAP, Excerpt, needed_with, whole_list
from rag.answering.pool import Pool, Section
from rag.answers import Citation
from rag.documents import unlinked
from rag.evidence import Evidence
from rag.retrieval.candidates import Candidate
from rag.retrieval.units import in_order
from rag.weights import Weights

RELATED, CHARACTERS = 3, 2400
LONGEST = 1800
"""Of one passage."""
LINKED = 5
FRAGMENT = 30
"""A section with less text than this says nothing by itself."""


def closest(parts: Sequence[Sequence[Candidate]], weights: Weights) -> list[Citation]:
    """Up to three sections, some for each part, cut to what a person will read. None where nothing is near."""
    pools = [pool for pool in map(Pool, parts) if pool.likeness >= weights.near]
    sections: dict[Section, list[Evidence]] = {}
    for key, units in filter(None, chain.from_iterable(zip_longest(*(pool.sections.items() for pool in pools)))):
        if sum(len(unit.text) for unit in units if not unit.leads) >= FRAGMENT:
            sections[key] = in_order([*sections.get(key, ()), *units])
    chosen: dict[Section, list[Evidence]] = {key: [] for key in list(sections)[:RELATED]}
    linked = {unit for pool in pools for unit in pool.ranked[:LINKED]}
    sizes = dict.fromkeys(chosen, 0)
    for key, unit in _best_first(pools, {key: sections[key] for key in chosen}):
        room = min(LONGEST, CHARACTERS - sum(sizes.values()) + sizes[key])
        if unit in chosen[key] or sizes[key] + len(unlinked(unit.text)) > room:
            continue
        needed = needed_with(unit, sections[key])
        whole = whole_list(unit, sections[key]) if unit.block.type == "list" else []
        for more in filter(None, ([*needed, *whole], needed) if needed else ()):
            size = len(Excerpt(tried := in_order([*chosen[key], *more]), linked).text)
            if size <= room:
                chosen[key], sizes[key] = tried, size
                break
    passages = [Excerpt(units, linked).as_passage() for units in chosen.values() if units]
    return passages or [_start_of(units) for units in list(sections.values())[:1]]


def _best_first(pools: Sequence[Pool], sections: dict[Section, list[Evidence]]) -> Iterator[tuple[Section, Evidence]]:
    """Each section's best unit, then the other weighed ones, then the rest of each section from the best outwards."""
    weighed = sorted(
        ((pool.behind(unit), pool.section_of[unit], unit) for pool in pools for unit in pool.ranked),
        key=lambda each: each[0],
    )
    ranked = [(key, unit) for _, key, unit in weighed if key in sections]
    best = {key: unit for key, unit in reversed(ranked) if not unit.leads}
    yield from ((key, best[key]) for key in sections if key in best)
    yield from ranked
    for key, units in sections.items():
        centre = units.index(best[key]) if key in best else 0
        yield from ((key, units[place]) for place in sorted(range(len(units)), key=lambda place: abs(place - centre)))


def _start_of(units: Sequence[Evidence]) -> Citation:
    """For text with no sentence short enough to show."""
    passage = Excerpt(units).as_passage()
    return passage.model_copy(update={"quote": passage.quote[:LONGEST] + GAP})
