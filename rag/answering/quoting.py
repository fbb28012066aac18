"""A quotation from the best passages, and the chance that it answers the question."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rag.answering.excerpts import GAP, Excerpt, needed_with, size, whole_list
from rag.answers import Answer, Citation
from rag.postprocessors.evidence import COSINE, PASSAGES
from rag.question.ask import Ask
from rag.question.wants import VALUES, supplies
from rag.retrieval.candidates import Candidate, Judged
from rag.retrieval.units import Unit, in_order
from rag.text.phrases import shortened, spelled
from rag.text.values import DateSpan, Number, find_values
from rag.text.words import stems, subject_stems
from rag.weights import Signals, Weights, weigh

SHORT, LONG, LONGEST = 600, 1450, 2200
"""Characters for an answer, for a list or procedure, and for a list that would otherwise be cut."""
RELATED, RELATED_CHARACTERS = 3, 2400
SECTIONS = 2
REACH, OTHER_SECTION = 3.5, 1.5
"""How far a unit may trail the best and still be quoted; and still open a second excerpt."""
CUT = "The list goes on in the document."

Section = tuple[str, int]


@dataclass(frozen=True)
class Quotation:
    excerpts: Sequence[Excerpt]
    signals: Signals
    is_cut: bool = False

    def chance(self, weights: Weights) -> float:
        return 1 / (1 + math.exp(-weigh(self.signals, weights.confidence)))

    def answer(self, ask: Ask, confidence: float) -> Answer:
        text = labelled(self.excerpts) + (f"\n{GAP} {CUT}" if self.is_cut else "")
        wanted = [found.text for found in find_values(self.excerpts[0].text) if supplies([found.value], ask.wants)]
        return Answer(
            status="answered",
            text=text,
            # Of several figures, code cannot say which is the answer.
            values=wanted if len(set(wanted)) == 1 else [],
            citations=[citation for excerpt in self.excerpts for citation in excerpt.citations()],
            confidence=confidence,
        )


def labelled(excerpts: Sequence[Excerpt]) -> str:
    """Each under its section. Documents may disagree, so where there are two, each is named with its date."""
    contents = [excerpt.units[0].evidence.content for excerpt in excerpts]
    lines = []
    for excerpt, content in zip(excerpts, contents, strict=True):
        label = excerpt.label
        if len({each.version.id for each in contents}) > 1:
            dated = f", effective {spelled(content.document.effective)}" if content.document.effective else ""
            label += f" ({content.version.name}{dated})"
        lines.append(f"{label}: {excerpt.text}".replace(": \n", ":\n", 1))
    return "\n".join(lines)


def quote(ask: Ask, candidates: Sequence[Candidate]) -> Quotation | None:
    judged, sections = _pooled(candidates[:PASSAGES])
    ranked = sorted(judged, key=lambda unit: -judged[unit][0].score)
    wants_list = ask.wants in ("list", "steps")
    chosen: dict[Section, list[Unit]] = {}
    room, is_cut = LONG if wants_list else SHORT, False
    for unit in ranked:
        mark, key = judged[unit]
        behind = judged[ranked[0]][0].score - mark.score
        if chosen and (behind > REACH or (key not in chosen and (behind > OTHER_SECTION or len(chosen) == SECTIONS))):
            continue
        if not (needed := needed_with(unit, sections[key])):
            continue
        if not chosen:
            whole = whole_list(unit, sections[key])
            if wants_list and whole and (size(whole) <= LONGEST or not unit.evidence.row):
                needed = whole
            chosen[key] = within(in_order(needed), LONGEST)
            is_cut = len(chosen[key]) < len(set(needed))
            continue
        tried = chosen | {key: in_order([*chosen.get(key, ()), *needed])}
        if len(labelled([Excerpt(units) for units in tried.values()])) <= room:
            chosen = tried
    if not chosen:
        return None
    excerpts = [Excerpt(units) for units in chosen.values()]
    return Quotation(excerpts, _signals(ask, excerpts, {unit: mark for unit, (mark, _) in judged.items()}), is_cut)


def closest(candidates: Sequence[Candidate], weights: Weights) -> list[Citation]:
    """The best passages, each cut to its share of what a person will read. None where nothing is near."""
    near = [each for each in candidates[:PASSAGES] if likeness_of(each) >= weights.near]
    passages: list[Citation] = []
    shown: set[Unit] = set()
    room = RELATED_CHARACTERS
    for candidate in near:
        marks = {unit: mark.score for unit, mark in _judged(candidate).items() if unit not in shown}
        if len(passages) == RELATED or not marks:
            continue
        share = room // (RELATED - len(passages))
        best = candidate.units.index(max(marks, key=marks.__getitem__))
        around = sorted(
            enumerate(candidate.units), key=lambda each: (-marks.get(each[1], -math.inf), abs(each[0] - best))
        )
        units: list[Unit] = []
        for _, unit in around:
            needed = needed_with(unit, candidate.units) if unit not in shown else []
            if size({*units, *needed}) <= share or (not units and not unit.leads):
                units = in_order([*units, *needed])
        if units:
            passage = Excerpt(units).as_passage()
            passages.append(
                passage.model_copy(
                    update={"quote": passage.quote if len(passage.quote) <= share else shortened(passage.quote, share)}
                )
            )
            shown.update(units)
            room -= len(passages[-1].quote)
    return passages


def _judged(candidate: Candidate) -> Mapping[Unit, Judged]:
    """With the evidence scorer off, a passage is read from its start."""
    return candidate.judged or (
        {} if "evidence" in candidate.signals else {u: Judged(candidate.score, {}) for u in candidate.units}
    )


def likeness_of(candidate: Candidate) -> float:
    return max((mark.signals.get("likeness", COSINE) for mark in _judged(candidate).values()), default=0.0) / COSINE


def _pooled(candidates: Sequence[Candidate]) -> tuple[dict[Unit, tuple[Judged, Section]], dict[Section, list[Unit]]]:
    judged: dict[Unit, tuple[Judged, Section]] = {}
    sections: defaultdict[Section, list[Unit]] = defaultdict(list)
    for candidate in reversed([each for each in candidates if each.judged] or candidates):
        judged |= {unit: (mark, candidate.section) for unit, mark in _judged(candidate).items()}
        sections[candidate.section] += candidate.units
    return judged, {key: in_order(units) for key, units in sections.items()}


def within(units: Sequence[Unit], room: int) -> list[Unit]:
    kept = list(units[:2])
    for unit in units[2:]:
        if size([*kept, unit]) > room:
            break
        kept.append(unit)
    return kept[:-1] if len(kept) > 1 and kept[-1].leads else kept


def _signals(ask: Ask, excerpts: Sequence[Excerpt], judged: Mapping[Unit, Judged]) -> Signals:
    quoted = [unit for excerpt in excerpts for unit in excerpt.units]
    top = max(mark.score for mark in judged.values())
    odds = {unit: math.exp(mark.score - top) for unit, mark in judged.items()}
    share = sum(odds.get(unit, 0.0) for unit in quoted) / sum(odds.values())
    best = judged[max(quoted, key=lambda unit: odds.get(unit, 0.0))].signals
    lead = excerpts[0].units[0]
    document = lead.evidence.content.document
    text = " ".join(excerpt.text for excerpt in excerpts)
    said = set(stems(" ".join([document.title, document.name, *lead.block.path, text])))
    asked = subject_stems(ask.text)
    values = [found.value for found in find_values(text)]
    years = {str(found.value.year) for found in ask.values if isinstance(found.value, DateSpan) and found.value.year}
    return {
        "bias": 1.0,
        "share": math.log((share + 0.02) / (1.02 - share)),
        "likeness": best.get("likeness", 0.0),
        "words": len(asked & said) / max(len(asked), 1),
        "lacks_name": float(not ask.names <= said),
        "lacks_year": float(not years <= said),
        "lacks_value": float(ask.wants in VALUES and not supplies(values, ask.wants)),
        "wanted": best.get("wanted", 0.0),
        "value": best.get("value", 0.0),
        "row": float(bool(lead.evidence.row or best.get("row"))),
        "verdict": float(ask.wants == "verdict"),
        "list": float(ask.wants in ("list", "steps")),
        "own_figure": float(any(isinstance(found.value, Number) for found in ask.values)),
        "asked": math.log(len(asked) + 1),
    }
