"""A phone number or an email address outside a table, where the words around it are all that the question has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rag.answers import Answer
from rag.evidence import Evidence
from rag.library.view import Content
from rag.postprocessors.completeness import lead_in
from rag.question.wants import CONTACT_KINDS
from rag.retrieval.candidates import Candidate
from rag.tables.match import LIKELY, abbreviates
from rag.tables.request import MEASURES, Request
from rag.tables.sheets import LONGEST_LABEL, sheet_of
from rag.text.sentences import sentences
from rag.text.values import Contact, find_values
from rag.text.words import stems, words

LINES_ABOVE, CARD_LINES, LONGEST_ENTRY, LONGEST_KIND = 2, 6, 400, len("Telephone no")
TRUSTED_PASSAGES, MOST_PASSAGES = 3, 15
CONFIDENCE = 0.75
OF_A_CONTACT = frozenset(stems("address id details name contact reach")).union(*CONTACT_KINDS.values())
Contacts = set[tuple[str, str]]
"""The kind and the key of each."""


def find_contact(request: Request, passages: Sequence[Candidate]) -> Answer | None:
    subject = {place for place, term in enumerate(request.terms) if not (term.is_stop or term.stem in OF_A_CONTACT)}
    wants_more = any(term.stem in MEASURES for term in request.terms)
    # "Who is on the panel?" asks for people, and not for whom to turn to.
    is_sought = request.says("i", "we", "me") or any(term.stem in OF_A_CONTACT for term in request.terms)
    if not (subject and is_sought) or not (kinds := request.ask.contacts) or wants_more:
        return None

    def said(*texts: str) -> set[int]:
        fits = [request.wording.fit(text) for text in texts]
        alike = {p for fit in fits if not fit.opposed for p, quality in fit.said.items() if quality >= LIKELY}
        # The asker may shorten a word, as in "dept". Two letters would stand for too many.
        full = [word for fit, text in zip(fits, texts, strict=True) if not fit.opposed for word in words(text)]
        short = (p for p in subject - alike if request.words[p][2:])
        return (alike & subject) | {p for p in short if any(abbreviates(request.terms[p], word) for word in full)}

    found = []
    places = {(each.content.version.id, each.chunk.blocks): each for each in passages[:MOST_PASSAGES]}
    for rank, passage in enumerate(places.values()):
        for entry, contacts in _entries(passage.content, *passage.chunk.blocks, kinds):
            own, document = said(*entry.text.splitlines()), entry.content.document
            paragraph = entry.block.text * (entry.block.type == "paragraph" and "\n" not in entry.block.text)
            lead = (unit.text for unit in lead_in(entry.content, entry.block_number))
            outer = said(document.title, document.name.replace("_", " "), *entry.block.path, paragraph, *lead)
            if own == subject or (rank < TRUSTED_PASSAGES and _suffices(request, own | outer, subject)):
                wanted = frozenset(key for kind, key in contacts if kind in kinds)
                found.append(((len(own | outer), len(own)), wanted, entry))
    # Where the desk that is meant has only a phone, the next desk's email is no answer.
    most = max((count for count, _, _ in found), default=None)
    best = list({wanted: entry for count, wanted, entry in reversed(found) if wanted and count == most}.values())
    if len(best) != 1:
        return None
    [entry] = best
    entry = replace(entry, text=_narrowed(entry.text, said))
    heading = "".join(f"{each.rstrip(':')}: " for each in entry.block.path[-1:] if each not in entry.text)
    return Answer(status="answered", text=heading + entry.text, citations=[entry.citation()], confidence=CONFIDENCE)


def _narrowed(card: str, said: Callable[[str], set[int]]) -> str:
    """Of several contacts of one kind, the question may name one."""
    lines = [(line, {kind for kind, _ in _contacts(line)}, said(line)) for line in card.splitlines()]
    return "\n".join(
        line for line, kinds, own in lines if not any(kinds & its and own < more for _, its, more in lines)
    )


def _suffices(request: Request, said: set[int], subject: set[int]) -> bool:
    """Some words may go unsaid, but no name, and none that narrows another: the "east" of "east warden"."""
    bound = said | {place for place, term in enumerate(request.terms) if term.stem in OF_A_CONTACT}
    unsaid = subject - said
    is_limited = any(request.terms[p].stem in request.ask.names or p + 1 in bound for p in unsaid)
    return len(said) >= len(unsaid) and not is_limited


def _entries(content: Content, start: int, end: int, kinds: frozenset[str]) -> Iterator[tuple[Evidence, Contacts]]:
    """Each sentence with a contact, and each card: the short lines above it, and its lines of the wanted kinds."""
    above: list[str] = []
    for is_card, run in groupby(_lines(content, start, end), lambda line: _is_bare(content, *line)):
        lines = [(number, text, _contacts(text)) for number, text in run]
        if is_card:
            wanted = (text for _, text, contacts in lines if any(kind in kinds for kind, _ in contacts))
            lines = [(lines[-1][0], "\n".join([*above, *wanted]), {it for *_, contacts in lines for it in contacts})]
        for number, text, contacts in lines:
            if any(kind != "link" for kind, _ in contacts) and number >= start and len(text) <= LONGEST_ENTRY:
                yield Evidence(content, number, text), contacts
            block = content.document.blocks[number]
            is_name = text and not (is_card or contacts) and (block.table or len(text) < LONGEST_LABEL)
            if block.type == "heading" and content.document.blocks[number - 1].type == "list":
                above = []  # That list ends the card before this one.
            above = [*above, text][-(CARD_LINES if block.type == "contact" else LINES_ABOVE) :] if is_name else []


def _contacts(text: str) -> Contacts:
    text = text if "://" in text else text.replace("/", " / ")  # "555-0100/0101" is two.
    return {(each.value.way, each.value.key) for each in find_values(text) if isinstance(each.value, Contact)}


def _is_bare(content: Content, number: int, text: str) -> bool:
    """Whether a line is only a contact and its kind, and so belongs to the name above it."""
    if content.document.blocks[number].table:
        return bool(_contacts(text)) or "N/A" in text
    label = "".join(word for word in text.split() if "@" not in word and "://" not in word)
    return sum(map(str.isalpha, label)) <= LONGEST_KIND and bool(_contacts(text))


def _lines(content: Content, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The sentences in and around some blocks, each with its block. A directory laid out as a grid gives its rows."""
    first = max(start - LINES_ABOVE, 0)
    for number, block in enumerate(content.document.blocks[first : end + LINES_ABOVE], first):
        if not block.table:
            yield from ((number, text) for text in sentences(block.text))
        elif sheet_of(content, number).is_form:
            yield from ((number, " ".join(filter(None, cells))) for cells in block.table.rows)
        else:
            yield number, ""
