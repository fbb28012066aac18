"""Large libraries without hours of embedding: real documents, and filler with their words and made-up vectors."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass

import numpy as np

from bot.wiring import Services
from rag.documents import Block, Chunk, Document
from rag.encoders.base import Vectors
from rag.library.contents import text_digest
from rag.library.records import MEMBER, OPERATOR, Upload
from rag.library.view import Content

CHUNKS_A_DOCUMENT = 100
CHUNKS_A_SECTION = 2
PRIVATE_EVERY = 10
"""So that a member's search has something to filter out."""
NOISE = 0.6
"""The length of what is added to a filler's vector."""


async def contents(services: Services) -> AsyncIterator[Content]:
    view = await services.library.view(OPERATOR)
    for version_id in view.versions:
        yield await view.content(version_id)


async def count_chunks(services: Services) -> int:
    return sum(stored.chunks for stored in (await services.library.catalog.snapshot()).stored.values())


@dataclass
class Filler:
    """Each passage has a real one's length, words drawn at the real frequencies, and a vector near real ones."""

    words: list[str]
    lengths: list[int]
    vectors: Vectors

    @classmethod
    async def like(cls, services: Services) -> Filler:
        view = await services.library.view(MEMBER)
        real = [
            await view.content(key) for key, version in view.versions.items() if not version.name.endswith(".filler")
        ]
        real.sort(key=lambda content: content.version.name)
        passages = [chunk.text.split() for content in real for chunk in content.chunks if chunk.type != "table"]
        stored = [await services.library.contents.embeddings(content.version.id) for content in real]
        vectors = np.array([vector for each in stored for vector in each.values()])
        return cls([word for passage in passages for word in passage], [len(each) for each in passages], vectors)

    async def grow(self, services: Services, size: int) -> None:
        """Add filler until the library has `size` chunks."""
        for number in range(await count_chunks(services) // CHUNKS_A_DOCUMENT, size // CHUNKS_A_DOCUMENT):
            random = np.random.default_rng(number)
            document, chunks = self._document(f"{number}.filler", random)
            vectors = dict(zip(map(text_digest, chunks), self._vectors(random), strict=True))
            draft = await services.pipeline.draft(str(number), document, chunks, vectors)
            upload = Upload(document.name, b"", "slack:PUBLIC")
            if number % PRIVATE_EVERY == 0:
                upload = Upload(document.name, b"", "slack:PRIVATE", "private")
            await services.pipeline.intake.commit(upload, draft.digest, draft)

    def _text(self, length: int, random: np.random.Generator) -> str:
        return " ".join([self.words[n] for n in random.integers(len(self.words), size=length).tolist()])

    def _document(self, name: str, random: np.random.Generator) -> tuple[Document, list[Chunk]]:
        title, blocks, chunks = self._text(3, random), [], []
        for n, length in enumerate(random.choice(self.lengths, CHUNKS_A_DOCUMENT)):
            if n % CHUNKS_A_SECTION == 0:
                path = [self._text(2, random)]
            text, section = self._text(length, random), n // CHUNKS_A_SECTION
            blocks.append(Block(type="paragraph", text=text, path=path))
            chunks.append(
                Chunk(number=n, type="paragraph", text=text, title=title, path=path, section=section, blocks=(n, n + 1))
            )
        return Document(name=name, title=title, blocks=blocks), chunks

    def _vectors(self, random: np.random.Generator) -> Vectors:
        near = self.vectors[random.integers(len(self.vectors), size=(2, CHUNKS_A_DOCUMENT))].mean(axis=0)
        vectors = near + random.normal(0, NOISE / near.shape[1] ** 0.5, near.shape)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)
