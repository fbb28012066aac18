"""A figure that only the asker gave may describe their case, but may not pass for the policy's."""

from __future__ import annotations

from collections.abc import Sequence

from rag.text.values import Contact
from rag.text.words import word_set
from rag.verification.agreement import same_value
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import Source
from rag.verification.wording import clause_around, denies, words

_ASSERTS = word_set("yes is are be get gets receive receives pays paid entitled allows allowed gives covers set capped")
_BETWEEN = word_set("a an the up to on at indeed exactly about full")
_SUPPOSES = word_set("if since as because with given when once for at after from on by in your assuming whether")


def echoed(stated: Figure, text: str, cited: Sequence[Source], answer: str, foreign: bool) -> Fault | None:
    before, after = clause_around(text, stated.start, stated.end)
    if denies(before + after) or stated.family in ("", "code", "year's number"):
        return None
    alike = [each for each in cited if each.figure.family == stated.family and each.figure.end]
    if stated.number and any(each.figure.band and each.figure.band.contains(stated.number.total) for each in alike):
        return None
    given = read_figures(answer, foreign)
    hidden = bool(alike) and not any(same_value(figure, each) for figure in given for each in alike)
    opening = words(before)
    verb = [word for word in opening if word not in _BETWEEN][-1:]
    alone = not verb and not words(after)
    asserted = (alone and words(text)[0] == "yes") or bool(_ASSERTS.intersection(verb))
    if foreign:
        wrong = hidden and len(read_figures(text, foreign)) == 1
    elif asserted:
        wrong = not _SUPPOSES.intersection(opening[:1]) - {"your"} and (
            hidden or not alike or alone or len(read_figures(text)) == 1
        )
    else:
        wrong = hidden and bool(verb) and not _SUPPOSES.intersection(opening)
    if not (wrong or isinstance(stated.value, Contact)):
        return None
    instead = f" They give “{alike[0].figure.text}”." if alike else ""
    return Fault(Kind.ECHO, f"“{stated.text}” is the asker's figure, and is not in the cited units.{instead}")
