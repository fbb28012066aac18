"""A phone number or an email address outside a table, where the words around it are all that the question has."""

from collections.abc import Iterator, Mapping, Sequence

from rag.answers import Answer, Passage
from rag.evidence import Evidence
from rag.library.view import Content
from rag.tables.match import LIKELY
from rag.tables.request import MEASURES, OF_A_CONTACT, Request
from rag.tables.sheets import LONGEST_LABEL
from rag.text.sentences import sentences
from rag.text.values import Contact, find_values

LINES_ABOVE, LONGEST_ENTRY, TRUSTED_PASSAGES = 2, 400, 3


def find_contact(request: Request, passages: Sequence[Passage], contents: Mapping[str, Content]) -> Answer | None:
    subject = {place for place, term in enumerate(request.terms) if not (term.is_stop or term.stem in OF_A_CONTACT)}
    if not subject or not (kinds := request.contact_kinds) or any(term.stem in MEASURES for term in request.terms):
        return None

    def said(*texts: str) -> set[int]:
        fits = [request.wording.fit(text) for text in texts]
        return {p for fit in fits if not fit.opposed for p, quality in fit.said.items() if quality >= LIKELY} & subject

    found = []
    for rank, passage in enumerate(passages):
        for entry, contacts in _entries(contents[passage.version_id], passage):
            own, document = said(*entry.text.splitlines()), entry.content.document
            outer = said(document.title, document.name.replace("_", " "), *entry.block.path)
            if own == subject or (own | outer == subject and rank < TRUSTED_PASSAGES):
                found.append((len(own), frozenset(each for each in contacts if each.kind in kinds), entry))
    # Where the desk that is meant has only a phone, the next desk's email is no answer.
    most = max((count for count, _, _ in found), default=0)
    best = list({wanted: entry for count, wanted, entry in reversed(found) if wanted and count == most}.values())
    if len(best) != 1:
        return None
    heading = "".join(f"{each.rstrip(':')}: " for each in best[0].block.path[-1:] if each not in best[0].text)
    return Answer(status="answered", text=heading + best[0].text, citations=[best[0].citation()])


def _entries(content: Content, passage: Passage) -> Iterator[tuple[Evidence, list[Contact]]]:
    """Each sentence with a contact. One that stands alone, as in a directory, takes the short lines above it."""
    blocks, (start, end), above = content.document.blocks, passage.chunk.blocks, list[str]()
    for number in range(max(start - LINES_ABOVE, 0), min(end + LINES_ABOVE, len(blocks))):
        for text in [""] if blocks[number].table else sentences(blocks[number].text):
            values = find_values(text) if "@" in text or any(map(str.isdigit, text)) else []
            contacts = {each.text: each.value for each in values if isinstance(each.value, Contact)}
            is_bare = sum(map(len, contacts)) * 2 > len(text)
            if contacts and number >= start and len(text) <= LONGEST_ENTRY:
                yield Evidence(content, number, "\n".join([*(above if is_bare else ()), text])), [*contacts.values()]
            if not is_bare:
                above = [*above, text][-LINES_ABOVE:] if text and not contacts and len(text) < LONGEST_LABEL else []
