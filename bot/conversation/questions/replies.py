"""An answer as a reply: the answer, its table and working, its sources, and the buttons."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from bot.conversation.actions import Action, button
from bot.conversation.messages import Button, Excerpt, Reference, Reply
from bot.conversation.questions.finding import Finding
from rag.answers import Citation
from rag.library.view import LibraryView
from rag.text.phrases import shortened

CERTAIN = 0.7
NOT_CERTAIN = "I am not certain that this answers your question. Please check the source."
MOST_SOURCES_A_PAGE = 2
MOST_CHOICES = 10
LONGEST_LABEL = 70
NOTHING_FOR_GUESTS = "As a guest, you can ask only about documents posted where you ask, and I have none here."
ONLY_FOR_YOUR_DETAILS = "Only you can see this, since it depends on what you have told me of yourself."
ONLY_FOR_YOU = "Only you can see this, since people from another organisation are in this channel."


def present(finding: Finding, turn_id: str, *, can_refer: bool, notes: Sequence[str] = ()) -> Reply:
    answer, reader = finding.answer, finding.reader
    is_shut_out = answer.status == "not_found" and not finding.view.versions and not reader.person.member
    doubt = [NOT_CERTAIN] if answer.status == "answered" and answer.confidence < CERTAIN else []
    return Reply(
        text=NOTHING_FOR_GUESTS if is_shut_out else answer.text,
        bold=answer.values,
        table=answer.table,
        details=answer.working,
        excerpts=[Excerpt(quote=each.quote, source=source_of([each], finding.view)) for each in answer.related],
        notes=[*doubt, *answer.notes, *finding.notes, *notes],
        sources=sources_of(answer.citations, finding.view),
        buttons=_buttons(finding, turn_id, can_refer),
    )


def by_passage(citations: Sequence[Citation]) -> list[list[Citation]]:
    """A list or a sum cites many cells of one table, which is one source to its reader."""
    groups = defaultdict(list)
    for citation in citations:
        groups[citation.version_id, citation.page, citation.section].append(citation)
    return list(groups.values())


def sources_of(citations: Sequence[Citation], view: LibraryView) -> list[Reference]:
    """Many sections of one page would fill a phone's screen, so they are one line."""
    pages = defaultdict(list)
    for group in by_passage(citations):
        pages[group[0].version_id, group[0].page].append(group)
    sources = []
    for groups in pages.values():
        if len(groups) > MOST_SOURCES_A_PAGE:
            sources.append(
                source_of([each.model_copy(update={"section": ""}) for group in groups for each in group], view)
            )
        else:
            sources += [source_of(group, view) for group in groups]
    return sources


def source_of(group: Sequence[Citation], view: LibraryView) -> Reference:
    first = group[0]
    rows, columns = {citation.row for citation in group}, {citation.column for citation in group}
    version = view.versions[first.version_id]
    parts = [
        f"page {first.page}" if first.page else "",
        first.section.removeprefix(f"{version.title} > "),
        f"row “{first.row}”" if first.row and len(rows) == 1 else "",
        f"column “{first.column}”" if first.column and len(columns) == 1 else "",
    ]
    return Reference(document=first.document, detail=", ".join(filter(None, parts)), link=version.link)


def _buttons(finding: Finding, turn_id: str, can_refer: bool) -> list[Button]:
    answer = finding.answer
    buttons = [
        button(shortened(choice.label, LONGEST_LABEL), Action.CHOOSE, turn_id, str(number))
        for number, choice in enumerate(answer.choices[:MOST_CHOICES])
    ]
    if any(citation.quote for citation in answer.citations):
        buttons.append(button("Show source", Action.SHOW_SOURCE, turn_id))
    if finding.is_paraphrase:
        buttons.append(button("Not my question", Action.SEARCH_DOCUMENTS, turn_id))
    if can_refer and answer.status != "clarify":
        buttons.append(button("Ask a person", Action.ASK_PERSON, turn_id))
    if answer.status == "answered":
        buttons += [button("Helpful", Action.HELPFUL, turn_id), button("Not helpful", Action.UNHELPFUL, turn_id)]
    return buttons
