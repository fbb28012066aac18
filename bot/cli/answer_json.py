"""The answer object of `ask --json` and `ask --batch`. Scripts rely on it: add fields, never rename one."""

from __future__ import annotations

from typing import Any

from rag.answers import Answer, Citation


def answer_object(answer: Answer, question_id: object = None) -> dict[str, Any]:
    return {
        "id": question_id,
        "status": answer.status,
        "text": "\n".join([answer.text, *answer.notes]),
        "table": answer.table,
        "verdict": answer.verdict,
        "working": answer.working,
        "choices": [choice.model_dump() for choice in answer.choices],
        "confidence": round(answer.confidence, 3),
        "citations": [_citation_object(citation) for citation in answer.citations],
        "related": [
            {"document": each.document, "page": each.page, "section": each.section, "text": each.quote}
            for each in answer.related
        ],
        "context": [{"document": passage.document, "text": passage.text} for passage in answer.context],
        "cached": answer.cached,
        "seconds": round(answer.seconds, 4),
    }


def _citation_object(citation: Citation) -> dict[str, Any]:
    labels = citation.model_dump(include={"row", "column"}, exclude_none=True)
    return citation.model_dump(include={"document", "page", "section", "quote"}) | labels
