"""Whether a figure stands among another's words. Small numbers coincide, so being in a source is not enough."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rag.text.values import Contact
from rag.text.words import stems, subject_stems, tokenize, word_set
from rag.verification.agreement import same_value
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import Origin, Source, lead_in
from rag.verification.wording import REACH, clause_around, clauses, denies, words

MOST_RIVALS = 60
LEADS = (1.5, 1, 0)
"""How many more of a claim's words another figure must have around it, by the number of doubts about the source."""
SWAP_LEAD, NEAR_WORDS = 2, 4
_ASSERTS = word_set("yes is are be get gets receive receives pays paid entitled allows allowed gives covers set capped")
_BETWEEN = word_set("a an the up to on at indeed exactly about full")
_SUPPOSES = word_set("if since as because with given when once for at after from on by in your assuming whether")


def displaced(stated: Figure, text: str, source: Source, others: Sequence[Source]) -> Fault | None:
    """The more that `source` looks like a coincidence, the less of a lead one of `others` needs over it."""
    figures, found, origin = read_figures(text, stated.foreign), source.figure, source.origin
    twice = sum(_digits(each) == _digits(stated) and same_value(each, source) for each in figures) > 1
    known = origin is not Origin.CITED or source in others
    suspect = twice or not known
    bare_cell = source.in_cell and not found.family and (stated.family != "money" or not source.is_label)
    unlike = found.family not in (stated.family, "date") and not bare_cell
    vague = not found.end or (found.is_loose and not found.unit)
    uncited = origin is Origin.CONTEXT or (origin is Origin.ASKER and stated.family == "year's number")
    doubts = 1 if source.working else 0 if stated.is_loose else min(2, 2 * suspect + unlike + vague + uncited)
    heard = {origin, Origin.CITED, *[Origin.ASKER] * (vague or suspect)}
    heard |= {Origin.CONTEXT} if vague or uncited or not known else set()
    own = _likeness(said := _setting(stated, text), source)
    one_cell = not source.is_label and {each.unit for each in others if same_value(stated, each)} == {source.unit}
    alike = [x for x in others if x.figure.end and x.figure.family in (stated.family, stated.family or found.family)]
    for other in [x for x in alike if x.origin in heard and (twice or not source.working)][:MOST_RIVALS]:
        band = None if stated.band or other.figure.bound or origin is not Origin.ASKER else other.figure.band
        in_band = band and stated.number and band.contains(stated.number.total)
        if same_value(stated, other) or in_band or (source.in_cell and other.unit != source.unit and not doubts):
            continue  # A cell is told from others by its labels.
        fit = _likeness(said, other, labelled=origin in (Origin.CITED, Origin.COMPUTED))
        taken = [_likeness(_setting(each, text), other) for each in figures if same_value(each, other)]
        swapped = other.origin is not Origin.ASKER and all(fit >= each + SWAP_LEAD for each in taken)
        enough = max(1, own + LEADS[doubts or other.text == source.text])  # One sentence's figures share most words.
        if (fit >= enough or (twice and one_cell and other.in_cell)) and (swapped or not taken):
            return _instead(stated, other)
    for result in (each for each in others if each.working and not LEADS[doubts]):
        return Fault(Kind.ARITHMETIC, f"You wrote “{stated.text}”, and left out your result: {result.working[-1]}.")
    return None


def anothers_contact(stated: Figure, text: str, asked: str, source: Source, unused: Sequence[Source]) -> Fault | None:
    """The claim's words fit the owner of an `unused` contact better, or else tie, and the question's do."""
    said = subject_stems(text.replace(stated.text, " ")), subject_stems(asked)
    is_channel = stated.text[0] in "#@"
    alike = [x for x in unused if x.figure.family == stated.family and (x.figure.text[0] in "#@") == is_channel]
    own, *fits = ([sum(x in known for x in _owner(each)) for known in said] for each in (source, *alike[:MOST_RIVALS]))
    return next((_instead(stated, x) for x, fit in zip(alike, fits, strict=False) if fit > [own[0], own[1] + 1]), None)


def echoed(stated: Figure, text: str, cited: Sequence[Source], answer: str, foreign: bool) -> Fault | None:
    """A figure that only the asker gave may describe their case, but may not pass for the policy's."""
    before, after = clause_around(text, stated.start, stated.end)
    if denies(before + after) or stated.family in ("", "code", "year's number"):
        return None
    alike = [each for each in cited if each.figure.family == stated.family and each.figure.end]
    hidden = bool(alike) and not any(same_value(x, each) for x in read_figures(answer, foreign) for each in alike)
    opening, alone = words(before), len(read_figures(text, foreign)) == 1
    verb = [word for word in opening if word not in _BETWEEN][-1:] or (["yes"] if not words(after) else [])
    if stated.number and any(x.figure.band and x.figure.band.contains(stated.number.total) for x in alike):
        wrong = hidden and bool(stated.bound)
    elif _ASSERTS.intersection(verb):
        wrong = (hidden or alone) and not _SUPPOSES.intersection(opening[:1]) - {"your"}
    else:
        wrong = hidden and (alone if foreign else bool(verb) and not _SUPPOSES.intersection(opening))
    if not (wrong or isinstance(stated.value, Contact)):
        return None
    instead = f" They give “{alike[0].figure.text}”." if alike else ""
    return Fault(Kind.ECHO, f"“{stated.text}” is the asker's figure, and is not in the cited units.{instead}")


def words_about(figure: Figure, text: str) -> str:
    """The words that are about one figure: up to the last break before each of the figures beside it."""
    cuts = _cuts(text)
    place = bisect_right(cuts, figure.start)
    start, end = max(cuts[place - 1], figure.start - REACH), min(cuts[place], figure.end + REACH)
    return f"{text[start : figure.start]} {text[figure.end : end]}"


@lru_cache(maxsize=1024)
def _cuts(text: str) -> list[int]:
    starts, figures = [0, *(start for start, _ in clauses(text))], read_figures(text) * ("respectively" not in text)
    breaks = [(one.end, starts[bisect_right(starts, two.start) - 1]) for one, two in pairwise(figures)]
    return [0, *(cut for end, cut in breaks if cut >= end), len(text) + 1]


@lru_cache(maxsize=8192)
def _setting(figure: Figure, text: str) -> dict[str, float]:
    """What stands around a figure, with weights: its subject, the words that touch it (< and >), and what it is (=)."""
    # In "a cap of $5 for tea and $8 for lunch", the words before the first figure are the second's too.
    alike = [each for each in read_figures(text) if each.end < figure.start and each.family == figure.family]
    first = alike[-1] if alike and text.endswith((" and ", " or "), 0, figure.start) else figure
    before = tokenize(text[max(0, first.start - REACH) : first.start])[::-1]
    setting, subject = dict[str, float](), subject_stems(f"{words_about(figure, text)} {words_about(first, text)}")
    for side, tokens in (("<", before), (">", tokenize(text[figure.end : figure.end + REACH]))):
        for distance, word in enumerate(each.stem for each in tokens if each.stem in subject):
            setting[word] = max(0.5 ** max(0, distance - NEAR_WORDS), setting.get(word, 0))
        for count, token in enumerate(tokens[:2], 1):
            setting[side + " ".join(each.stem for each in tokens[:count])] = 0.5 if token.is_stop or count > 1 else 1
    askers = "you" * any(each.stem in ("you", "your") for each in before[:3])
    marks = (figure.family, figure.period and f"per {figure.period}", figure.noun, figure.bound, askers)
    return setting | {f"={mark}": 1 for mark in marks if mark}


def _likeness(said: dict[str, float], source: Source, *, labelled: bool = True) -> float:
    """A cell's column may be named on either side of it. A result, or the asker's figure, may be put in any terms."""
    found = _setting(source.figure, source.text) if source.figure.end else {f"={source.figure.family}": 1}
    unit, free = source.unit, set[str]()
    if source.working or (source.origin is Origin.ASKER and source.text):
        free = {mark for mark in said if mark[0] == "=" or f"={mark.lstrip('>')}" in said}
    elif unit and unit.row and source.in_cell and labelled:
        free = {side + word for word in stems(unit.column_label or "") for side in ("", "<", ">", "=")}
        free |= subject_stems(" ".join(each for each in unit.row.cells if each != unit.text))
    return sum(weight if x in free else min(weight, found.get(x, 0)) * (x != "=you") for x, weight in said.items())


def _owner(source: Source) -> list[str]:
    """The words that may say whose a contact is. Those in its own part of the sentence count twice."""
    unit = source.unit
    above = [*lead_in(unit), *unit.block.path[-1:], unit.row_label or "", unit.column_label or ""] if unit else []
    whole = " ".join(unit.row.cells) if unit and unit.row else source.text
    texts = (words_about(source.figure, source.text), whole, " ".join(above))
    return [word for text in texts for word in subject_stems(text)]


def _digits(figure: Figure) -> str:
    return "".join(filter(str.isdigit, figure.text)) or figure.text


def _instead(stated: Figure, other: Source) -> Fault:
    message = f"Where you wrote “{stated.text}”, the source has “{other.figure.text}”: “{other.text}”"
    return Fault(Kind.FIGURE if stated.is_loose else Kind.NEIGHBOUR, message)
