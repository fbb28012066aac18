"""Asks the table answerer about small documents, with every chunk as a candidate passage."""

import asyncio
from datetime import UTC, date, datetime
from functools import cache

from ingestion.chunking import chunk_document
from ingestion.options import ReadingOptions
from ingestion.reading import read_document
from rag.answers import Passage, Question
from rag.calendars.options import CalendarOptions
from rag.library.view import Content, Version
from rag.tables.answerer import TableAnswerer
from rag.text.words import stems

TODAY = date(2031, 6, 10)


def markdown(rows):
    header, *body = rows
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in [header, ["---"] * len(header), *body])


@cache
def read(name, text):
    return read_document(text.encode(), name, ReadingOptions(), lambda done, total: None)


class Shelf:
    """A view of some documents. Passages are ranked by the words that they share with the question."""

    def __init__(self, *documents):
        self.answerer = TableAnswerer(CalendarOptions())
        self.contents = {}
        for document in documents:
            name = document.name
            version = Version(name, name, name, document.title, datetime(2031, 1, 1, tzinfo=UTC))
            self.contents[name] = Content(version, document, chunk_document(document))

    async def content(self, version_id):
        return self.contents[version_id]

    def passages(self, text):
        words = set(stems(text))
        passages = [
            Passage(version_id=name, document=name, chunk=chunk, text=chunk.text)
            for name, content in self.contents.items()
            for chunk in content.chunks[:50]
        ]
        return sorted(passages, key=lambda passage: -len(words & set(stems(passage.chunk.search_text))))

    def propose(self, text, today=TODAY, background=""):
        question = Question(text=text, today=today, background=background)
        return asyncio.run(self.answerer.propose(question, self.passages(text), self))

    def ask(self, text, today=TODAY, background=""):
        """The answer, which must be strong enough to be given."""
        proposal = self.propose(text, today, background)
        assert proposal and proposal.strength >= 0.5, proposal
        return proposal.answer

    def search(self, text):
        return asyncio.run(self.answerer.search(Question(text=text, today=TODAY), self.passages(text), self))
