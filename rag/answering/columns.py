"""Answer with a small table's column, where its header says all that the question asks and no row is named."""

from __future__ import annotations

from rag.answers import Answer, Citation, Passage
from rag.library.view import Content
from rag.retrieval.asks import Ask

MOST_ROWS = 10
WHOLE_QUESTION = 0.85
CONFIDENCE = 0.75


def column_answer(ask: Ask, passage: Passage, content: Content) -> Answer | None:
    """For "how much leave do I get?", where that depends on something that the asker has not said."""
    chunk = passage.chunk
    table = content.document.blocks[chunk.blocks[0]].table
    if table is None or not ask.shapes or not 1 < len(table.rows) - table.header_rows <= MOST_ROWS:
        return None
    if not any(term.role == "subject" for term in ask.terms) or not ask.fit(passage.version_id):
        return None
    headers = [" ".join(labels) for labels in table.column_labels()]
    columns = [column for column, header in enumerate(headers) if column and ask.coverage(header) >= WHOLE_QUESTION]
    if len(columns) != 1 or not headers[0] or any(map(str.isdigit, ask.topic)):
        return None
    header, rows = headers[columns[0]], [(row[0], row[columns[0]]) for row in table.filled()[table.header_rows :]]
    values = "; ".join(f"{label}: {value}" for label, value in rows if value)
    citation = Citation(
        document=passage.document,
        version_id=passage.version_id,
        page=chunk.page,
        section=" > ".join(chunk.path),
        quote=header,
        column=header,
        ocr=chunk.ocr,
    )
    return Answer(
        status="answered", text=f"{header}, by {headers[0]}. {values}.", confidence=CONFIDENCE, citations=[citation]
    )
