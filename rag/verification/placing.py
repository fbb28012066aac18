"""Whether a figure stands in another's place. Small numbers coincide, so being in a source is not enough."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from rag.text.values import Contact
from rag.text.words import subject_stems, tokenize, word_set, words
from rag.verification.agreement import difference, is_among, same_value
from rag.verification.claims import Fault, Kind
from rag.verification.figures import Figure, read_figures
from rag.verification.sources import Origin, Source, headers
from rag.verification.wording import REACH, clause_around, clauses, denies

MOST_RIVALS = 100
TOUCH, OWN_COLUMN, UNLIKE, USED = 4, 4, 3, 5
"""A source gains 1 for each word that it shares with a figure, more for one that touches both, and for heading one of
the claim's cells. It loses for being of another sort, and for explaining another of the claim's figures already."""
LEAD, LEAD_IN_SENTENCE, LEAD_OVER_CONTACT = 1.5, 0.5, -0.5
_STANDING = {Origin.COMPUTED: 1, Origin.CITED: 0, Origin.ASKER: -1, Origin.CONTEXT: -2}
_ASSERTS = word_set("yes is are be get gets receive receives pays paid entitled allows allowed gives covers set capped")
_BETWEEN = word_set("a an the up to on at indeed exactly about full")
_SUPPOSES = word_set("if since as because with given when once for at after from on by in your assuming whether")


def displaced(stated: Figure, text: str, own: Source, others: Sequence[Source], said: Sequence[Figure]) -> Fault | None:
    """Stops a figure if one of `others` explains it clearly better than its `own` source. `said` is the answer's."""
    beside = [each for each in read_figures(text, stated.foreign) if each != stated]
    columns = {x.unit.column_label for x in others if x.unit and x.in_cell and not x.is_label and is_among(x, beside)}
    twice = is_among(own, [x for x in beside if x.number or x.text == stated.text])
    points = _likeness(stated, text, own) + _standing(stated, own, columns) - USED * twice + TOUCH * stated.is_loose
    as_fax = isinstance(stated.value, Contact) and "fax" in words(words_about(stated, text))
    if as_fax and (faxes := [each for each in (own, *others) if _is_fax(each) and each.text == own.text]):
        if not _is_fax(own) and own.figure.family == "phone":
            return _instead(stated, faxes[0])
        others = list(filter(_is_fax, others))
    for rival in [each for each in others if _could_be(stated, own, each)][:MOST_RIVALS]:
        # One sentence's figures share most words. A contact that fits no better than another passage's is a guess.
        guess = isinstance(stated.value, Contact) and not own.is_beside(rival)
        needed = LEAD_IN_SENTENCE if rival.text == own.text else LEAD_OVER_CONTACT if guess else LEAD
        if (lead := _likeness(stated, text, rival) + _standing(stated, rival, columns) - points - needed) > 0:
            elsewhere = not same_value(stated, rival) and is_among(rival, said)
            if lead > (USED if is_among(rival, beside) else USED / 2 * elsewhere):
                return _instead(stated, rival)
    return None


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
        wrong = hidden and bool(stated.band)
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
    """A colon is the last resort, since it mostly joins a label to its figure."""
    starts, cuts = [start for start, _ in clauses(text)[1:]], [0]
    for one, two in pairwise(read_figures(text) * ("respectively" not in text)):
        between = starts[bisect_right(starts, one.end - 1) : bisect_right(starts, two.start)]
        cuts += ([start for start in between if text[start - 1] != ":"] or between)[-1:]
    return [*cuts, len(text) + 1]


@lru_cache(maxsize=8192)
def _setting(figure: Figure, text: str) -> dict[str, float]:
    """The points for each word about a figure, and for the words that touch it before (<) and after (>)."""
    # In "a cap of $5 for tea and $8 for lunch", the words before the first figure are the second's too.
    alike = [each for each in read_figures(text) if each.end < figure.start and each.family == figure.family]
    first = alike[-1] if alike and text.endswith((" and ", " or "), 0, figure.start) else figure
    before, after = text[max(0, first.start - REACH) : first.start], text[figure.end : figure.end + REACH]
    shared = subject_stems(words_about(first, text)) & subject_stems(before)
    setting = dict.fromkeys(subject_stems(words_about(figure, text)) | shared, 1.0)
    for side, tokens in (("<", tokenize(before)[::-1]), (">", tokenize(after))):
        setting |= {side + each.stem: 1 if each.is_stop else TOUCH for each in tokens[:1]}
    return setting


def _likeness(stated: Figure, text: str, source: Source) -> float:
    """The points of a figure's setting that its source shares. A cell has those of its column's label."""
    said, unit = _setting(stated, text), source.unit
    found = dict(_setting(source.figure, source.text)) if source.figure.end else {}
    if unit and unit.row and source.in_cell:
        left = [each for each in unit.row.cells[: unit.column] if each.endswith(":")]
        for word in subject_stems(" ".join([*headers(unit)[unit.column or 0][-1:], *left[-1:]])):
            found |= {word: 1} | dict.fromkeys((f"<{word}", f">{word}"), TOUCH if source.is_label else TOUCH / 2)
    elif not unit and (source.working or source.figure.family == stated.family) and same_value(stated, source):
        found |= {x: TOUCH for x in said if x[0] == ">"}  # A claim says in its own terms what these count.
    return sum(min(worth, found.get(word, 0)) for word, worth in said.items())


def _standing(stated: Figure, source: Source, columns: Collection[str | None]) -> int:
    """How likely a source is, whatever its words. `columns` are the headers of the claim's other cells."""
    found = source.figure
    wordy = not (found.end or source.working) or (found.is_loose and not stated.is_loose)
    unlike = found.family not in (stated.family, "date") and not source.is_bare
    return _STANDING[source.origin] + OWN_COLUMN * (source.text in columns and not wordy) - UNLIKE * (wordy + unlike)


def _could_be(stated: Figure, own: Source, rival: Source) -> bool:
    """Whether a rival differs from the figure in its value or in its unit, and not in both."""
    found = rival.figure
    if same_value(stated, rival) or same_value(found, Source(stated, Origin.CITED)):
        return bool(found.end and found.unit and difference(stated, "", rival))
    numbers = stated.number and found.number and (rival.is_bare or not stated.family)
    contacts = isinstance(stated.value, Contact) and isinstance(found.value, Contact) and own.is_beside(rival)
    return bool((numbers or contacts or found.family == stated.family) and (found.end or rival.working))


def _is_fax(source: Source) -> bool:
    return isinstance(source.figure.value, Contact) and source.figure.value.is_fax


def _instead(stated: Figure, other: Source) -> Fault:
    if other.working:
        return Fault(Kind.ARITHMETIC, f"You wrote “{stated.text}”, and left out your result: {other.working[-1]}.")
    message = f"Where you wrote “{stated.text}”, the source has “{other.figure.text}”: “{other.text}”"
    return Fault(Kind.FIGURE if stated.is_loose else Kind.NEIGHBOUR, message)
