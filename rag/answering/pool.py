"""The units of the best passages, taken together and by section."""

from collections import defaultdict
from collections.abc import Sequence

from rag.evidence import Evidence
from rag.postprocessors.evidence import COSINE, PASSAGES
from rag.retrieval.candidates import Candidate, Judged
from rag.retrieval.units import in_order

Section = tuple[str, int]


class Pool:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        read = [each for each in candidates if each.judged] or candidates[:PASSAGES]
        self.judged: dict[Evidence, Judged] = {}
        self.section_of: dict[Evidence, Section] = {}
        units: defaultdict[Section, list[Evidence]] = defaultdict(list)
        for candidate in read:
            # Where the evidence scorer has not run, a passage is read from its start.
            own = candidate.judged or {
                u: Judged(candidate.score, {}) for u in candidate.units if u not in candidate.added
            }
            for unit, mark in own.items():
                self.judged.setdefault(unit, mark)
                self.section_of.setdefault(unit, candidate.section)
            units[candidate.section] += candidate.units
        self.sections = {key: in_order(each) for key, each in units.items()}
        """In the order of their best passages."""
        self.ranked = sorted(self.judged, key=lambda unit: -self.judged[unit].score)

    def behind(self, unit: Evidence) -> float:
        return self.judged[self.ranked[0]].score - self.judged[unit].score

    @property
    def likeness(self) -> float:
        """The cosine between the question and the unit most like it."""
        return max((mark.signals.get("likeness", COSINE) for mark in self.judged.values()), default=0.0) / COSINE
