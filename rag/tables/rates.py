"""A rate in a sentence, such as "$40 a day", times the asker's own count."""

from collections.abc import Iterator, Mapping, Sequence

from rag.answers import Answer, Passage
from rag.evidence import Evidence
from rag.library.view import Content
from rag.tables.execute import multiplied
from rag.tables.request import Request
from rag.text.sentences import sentences
from rag.text.values import Interval, Number, find_values, unit_named
from rag.text.words import stems

TRUSTED_PASSAGES, LONGEST_SENTENCE = 2, 450
_PER = ("/", " per ", " a ", " an ", " each ", " for each ", " for every ")


def apply_rate(request: Request, passages: Sequence[Passage], contents: Mapping[str, Content]) -> Answer | None:
    """Only where the best passages have one rate in the count's unit, and no bound in that unit beside it."""
    counts = [term.value for term in request.terms if isinstance(term.value, Number) and term.value.unit]
    counts += [
        Number(band.low, band.unit)
        for term in request.terms
        if isinstance(band := term.value, Interval) and band.low and band.unit and term.word.startswith("after")
    ]
    if len(counts := [each for each in counts if not each.ordinal]) != 1 or not request.says("how", "most", "max"):
        return None
    found = {
        (rate, text): Evidence(contents[passage.version_id], number, text)
        for passage in passages[:TRUSTED_PASSAGES]
        for number in range(*passage.chunk.blocks)
        if not (block := contents[passage.version_id].document.blocks[number]).table
        for text in sentences(block.text)
        for rate in _rates(text, counts[0].unit)
    }
    if len({rate for rate, _ in found}) != 1:
        return None
    (rate, text), sentence = next(iter(found.items()))
    bands = [each.value for each in find_values(text) if isinstance(each.value, Interval)]
    is_money = rate.currency or rate.unit in ("cent", "pence")
    is_asked = (is_money and request.ask.wants != "length") or rate.unit in stems(request.ask.text)
    if not is_asked or len(text) > LONGEST_SENTENCE or any(band.unit == counts[0].unit for band in bands):
        return None
    result = multiplied(counts, [rate])
    assert result
    text = f"{result.working[0]}, at this rate: {text.lstrip('*-• ')}"
    return Answer(
        status="answered", text=text, values=[result.text], working=result.working, citations=[sentence.citation()]
    )


def _rates(text: str, unit: str) -> Iterator[Number]:
    for found in find_values(text, intervals=False):
        after = text[found.end :].lstrip(")")
        units = {unit_named(word) for per in _PER if after.startswith(per) for word in stems(after[len(per) :])[:1]}
        if isinstance(found.value, Number) and unit in units and (found.value.currency or found.value.unit):
            yield found.value
