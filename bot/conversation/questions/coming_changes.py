"""What an answer should say about versions that take effect on a later day."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.conversation.questions.differences import differ
from rag.answers import Answer, Question
from rag.library.view import LibraryView, Version
from rag.text.phrases import shortened, spelled

if TYPE_CHECKING:
    from rag.engine import Engine

LONGEST_PREVIEW = 400


async def coming_changes(engine: Engine, question: Question, view: LibraryView, answer: Answer) -> list[str]:
    """Notes for `answer`: that its document is not yet in effect, or what the answer will be under the next version."""
    cited = dict.fromkeys(citation.version_id for citation in answer.citations)
    notes = [
        f"{version.name} takes effect on {spelled(version.effective)}."
        for version in (view.versions[version_id] for version_id in cited)
        if version.effective and version.effective > question.today
    ]
    relevant = cited or [passage.version_id for passage in answer.context[:1]]
    successors = [view.coming[version_id] for version_id in relevant if version_id in view.coming]
    if successors and answer.status in ("answered", "not_found"):
        first = min(successors, key=lambda version: version.effective or question.today)
        notes += await _preview(engine, question, view, answer, first)
    return notes


async def _preview(engine: Engine, question: Question, view: LibraryView, answer: Answer, coming: Version) -> list[str]:
    day = coming.effective or question.today
    later = await engine.answer(question.model_copy(update={"today": day}), view.on(day))
    news = f"A new version of {coming.name} takes effect on {spelled(day)}"
    if not differ(answer, later):
        return [f"{news}. It does not change this answer."] if answer.status == "answered" else []
    # Only the new version's own words are shown: whether the reader may see it is known, unlike any other source's.
    is_its_own = bool(later.citations) and all(citation.version_id == coming.id for citation in later.citations)
    if later.status == "answered" and is_its_own and not later.table:
        return [f"{news}. From then: {shortened(later.text, LONGEST_PREVIEW)}"]
    return [f"{news}, and may change this answer."]
