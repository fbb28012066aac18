"""A rate in a sentence, such as "$40 a day", times the asker's own count."""

from collections.abc import Iterator, Mapping, Sequence

from rag.answers import Answer, Passage
from rag.evidence import Evidence
from rag.library.view import Content
from rag.tables.execute import multiplied
from rag.tables.request import Request
from rag.text.sentences import sentences
from rag.text.values import Number, find_values, unit_named
from rag.text.words import WORD, stems, subject_stems

TRUSTED_PASSAGES, LONGEST_SENTENCE = 2, 450
_PER = ("/", " per ", " a ", " an ", " each ", " for each ", " for every ")


def apply_rate(request: Request, passages: Sequence[Passage], contents: Mapping[str, Content]) -> Answer | None:
    """Only where the best passages have one rate for the count's unit, and its sentence has nothing that may cap it."""
    counts = [each for each in _numbers(request.ask.text) if each.unit and not each.ordinal]
    if len(counts) != 1 or not request.says("how much", "how many", "most", "max"):
        return None
    found = {
        rate: Evidence(contents[passage.version_id], number, text)
        for passage in passages[:TRUSTED_PASSAGES]
        if request.ask.names <= set(stems(f"{passage.document} {passage.chunk.search_text}"))
        for number in range(*passage.chunk.blocks)
        for text in sentences(contents[passage.version_id].document.blocks[number].text)
        if not passage.chunk.rows and len(text) <= LONGEST_SENTENCE
        for rate in _rates(text, counts[0].unit)
    }
    # Of a rate for cars and one for bikes, the question may name one.
    shared = {rate: len(subject_stems(request.ask.text) & subject_stems(each.text)) for rate, each in found.items()}
    if len(best := [rate for rate in found if shared[rate] == max(shared.values())]) != 1:
        return None
    count, rate, sentence = counts[0], best[0], found[best[0]]
    is_money = rate.currency or rate.unit in ("cent", "pence")
    is_asked = request.ask.wants != "length" if is_money else rate.unit in stems(request.ask.text)
    alike = [each.total for each in _numbers(sentence.text) if (each.currency, each.unit) == (rate.currency, rate.unit)]
    is_capped = any(rate.total < each < rate.total * count.total for each in alike)
    is_capped |= any(each.unit == count.unit and each.total < count.total for each in _numbers(sentence.text))
    if is_capped or not is_asked or not (result := multiplied(counts, [rate])):
        return None
    text, citations = f"{result.working[0]}, at this rate: {sentence.text.lstrip('*-• ')}", [sentence.citation()]
    return Answer(status="answered", text=text, values=[result.text], working=result.working, citations=citations)


def _numbers(text: str) -> list[Number]:
    return [found.value for found in find_values(text, intervals=False) if isinstance(found.value, Number)]


def _rates(text: str, unit: str) -> Iterator[Number]:
    for found in find_values(text, intervals=False):
        after = text[found.end :].lower().removeprefix(")").removeprefix(" /-").removeprefix(" / -")
        units = {unit_named(w) for per in _PER if after.startswith(per) for w in WORD.findall(after[len(per) :])[:1]}
        if isinstance(found.value, Number) and unit in units and (found.value.currency or found.value.unit):
            yield found.value
