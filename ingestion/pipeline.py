"""File in, published version out: read, chunk, embed, index, then make it live in one transaction."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Literal

from ingestion.archives import Member, documents_in
from ingestion.changes import describe_changes
from ingestion.chunking import chunk_document
from ingestion.embedding import embed_chunks
from ingestion.intake import Draft, Intake, find_twin, having, named
from ingestion.isolation import read_isolated
from ingestion.options import ReadingOptions
from ingestion.reading import PARSER_VERSION
from rag.documents import Chunk, Document
from rag.encoders.base import Embedder
from rag.errors import Refusal
from rag.library.catalog import new_id, storable
from rag.library.contents import Embeddings, Packed
from rag.library.library import Library, note_place
from rag.library.records import LOCAL, Status, Upload
from rag.library.schema import versions
from rag.library.snapshot import Lineage, Snapshot, Stored
from rag.library.view import Version
from rag.metrics import UPLOADS, timed

Outcome = Literal["added", "replaced", "scheduled", "pending", "unchanged", "outdated", "cancelled"]
Stage = Literal["reading", "embedding"]
Progress = Callable[[Stage, int, int], None]
Vet = Callable[[Document], Awaitable[bool]]
"""Whether a document that has just been read must wait for an owner."""

_OUTCOMES: dict[Status, Outcome] = {
    "live": "added",
    "scheduled": "scheduled",
    "pending": "pending",
    "replaced": "outdated",
    "retired": "outdated",
}


@dataclass(frozen=True)
class Receipt:
    outcome: Outcome
    """`outdated`: a later upload of that name is already in use. `cancelled`: it was removed while being read."""
    version: Version | None = None
    """None only if cancelled."""
    previous: Version | None = None
    """The version that it replaces, or will replace."""
    pages: int | None = None
    tables: int = 0
    chunks: int = 0
    warnings: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    status: str = ""
    """A word such as DRAFT that is stamped on it."""


def quietly(stage: Stage, done: int, total: int) -> None:
    """The progress report of a caller that wants none."""


class Pipeline:
    def __init__(self, library: Library, embedder: Embedder, options: ReadingOptions) -> None:
        self._library = library
        self.intake = Intake(library.catalog, library.contents)
        self._embedder = embedder
        self._options = options

    async def ingest(self, upload: Upload, progress: Progress | None = None, *, vet: Vet | None = None) -> Receipt:
        """Raises `Refusal` or `Unavailable`, and then nothing has changed. Safe to repeat after a crash."""
        upload = replace(upload, name=storable(upload.name), path=upload.path and storable(upload.path))
        try:
            receipt = await self._ingest(upload, progress or quietly, vet)
        except Refusal as refusal:
            await self._note_refusal(upload, refusal)
            raise
        UPLOADS.labels(receipt.outcome).inc()
        return receipt

    async def ingest_all(
        self, upload: Upload, progress: Progress | None = None, *, vet: Vet | None = None
    ) -> AsyncIterator[tuple[str, Receipt | Refusal]]:
        """The file, or each document in a zip, by name. Raises `Refusal` only for a zip that cannot be opened."""
        try:
            members = await asyncio.to_thread(documents_in, upload.data, self._options)
        except Refusal as refusal:
            await self._note_refusal(upload, refusal)
            raise
        parts: Sequence[Member | None] = members or []
        for member in parts or [None]:
            outcome: Receipt | Refusal
            try:
                own = await asyncio.to_thread(member.upload, upload) if member else upload
                outcome = await self.ingest(own, progress, vet=vet)
            except Refusal as refusal:
                outcome = refusal
            yield member.name if member else upload.name, outcome

    async def ingest_path(self, path: Path, progress: Progress | None = None) -> Receipt:
        return await self.ingest(await self.local_upload(path), progress)

    async def local_upload(self, path: Path) -> Upload:
        return await asyncio.to_thread(self._local_upload, path)

    async def read(self, data: bytes, name: str, progress: Progress) -> tuple[Document, list[Chunk]]:
        with timed("read"):
            document = await read_isolated(data, name, self._options, partial(progress, "reading"))
        with timed("chunk"):
            chunks = await asyncio.to_thread(chunk_document, document)
        if not chunks:
            raise Refusal("There is no text in it to answer from.")
        return document, chunks

    async def embed(self, chunks: list[Chunk], like: Stored | None, progress: Progress) -> Embeddings:
        """Passages that the version `like` has too keep their vectors."""
        known = await self._library.contents.embeddings(like.id) if like else {}
        with timed("embed"):
            return await embed_chunks(self._embedder, chunks, known, partial(progress, "embedding"))

    async def draft(self, digest: str, document: Document, chunks: list[Chunk], vectors: Embeddings) -> Draft:
        return Draft(
            new_id(), digest, PARSER_VERSION, document, await asyncio.to_thread(Packed.of, document, chunks), vectors
        )

    async def _note_refusal(self, upload: Upload, refusal: Refusal) -> None:
        UPLOADS.labels("refused").inc()
        # At the command line it is seen at once, and its path is nobody else's business. A source keeps its own.
        if upload.place != LOCAL and not upload.source:
            catalog = self._library.catalog
            async with catalog.change() as connection:
                await note_place(catalog, connection, upload.place, upload.visibility, upload.received_at)
            await self._library.record_failure(upload.place, upload.name, upload.uploader, str(refusal))

    def _local_upload(self, path: Path) -> Upload:
        try:
            if path.exists() and not path.is_file():
                raise Refusal("It is not a regular file.")
            with path.open("rb") as file:
                # One byte over the limit is enough for the reader to refuse it.
                data = file.read(min(path.stat().st_size, self._options.max_bytes) + 1)
            return Upload(path.name, data, path=str(path.resolve()), by_owner=True)
        except OSError as error:
            raise Refusal(f"It cannot be opened: {error.strerror or type(error).__name__}.") from error

    async def _ingest(self, upload: Upload, progress: Progress, vet: Vet | None) -> Receipt:
        library = self._library
        digest = await asyncio.to_thread(lambda: sha256(upload.data).hexdigest())
        which = (upload.place, upload.identity)
        lineage = (await self.intake.about(named(*which))).find(*which)
        if await self.intake.is_cancelled(upload):
            return Receipt("cancelled")
        if upload.source and lineage and lineage.versions[-1].digest == digest:
            return await self._receipt(lineage.versions[-1].id, is_new=False)
        holders = await self.intake.about(having(versions.c.digest == digest))
        copies = [stored for stored in holders.stored.values() if stored.digest == digest]
        if lineage is None and upload.place == LOCAL and not upload.source and (copy := _local_copy(holders, copies)):
            return await self._receipt(copy.id, is_new=False)
        if (twin := find_twin(lineage, upload, digest)) and (known := await self.intake.commit(upload, digest)):
            # A job that is run again after a crash gives the receipt that it would have given.
            is_retry = twin.file_ids == (upload.file_id,)
            return await self._receipt(known, is_new=is_retry or twin.state == "pending")
        document, chunks = await self.read(upload.data, upload.name, progress)
        if upload.source and lineage and (same := await self._read_alike(lineage, upload, document)):
            return await self._receipt(same, is_new=False)
        if vet and not upload.needs_approval and await vet(document):
            upload = replace(upload, needs_approval=True)
        like = copies[-1] if copies else lineage.versions[-1] if lineage else None
        draft = await self.draft(digest, document, chunks, await self.embed(chunks, like, progress))
        async with library.indexer.ahead(draft.version_id, chunks, draft.vectors):
            with timed("publish"):
                version_id = await self.intake.commit(upload, digest, draft)
        if version_id != draft.version_id:
            await library.indexer.drop([draft.version_id])
            return await self._receipt(version_id, is_new=False)
        return await self._receipt(version_id, is_new=True, document=document)

    async def _read_alike(self, lineage: Lineage, upload: Upload, document: Document) -> str | None:
        """The id of the version that says the same in other bytes, as each export of an online document does.

        The last counts even if it was rolled back, or the next export would undo that.
        """
        last = lineage.versions[-1]
        for stored in [last, *(each for each in lineage.accepted[-1:] if each is not last)]:
            earlier = await self._document(stored)
            if earlier and stored.parser < PARSER_VERSION:
                with suppress(KeyError, Refusal):
                    original = await self._library.contents.original(stored.id)
                    earlier = await read_isolated(original, upload.name, self._options)
            if earlier and earlier.model_copy(update={"name": document.name}) == document:
                return stored.id if stored is last else await self.intake.commit(upload, stored.digest)
        return None

    async def _receipt(self, version_id: str | None, *, is_new: bool, document: Document | None = None) -> Receipt:
        snapshot = await self.intake.about(having(versions.c.id == version_id))
        if (stored := snapshot.stored.get(version_id or "")) is None:
            return Receipt("cancelled")
        document = document or await self._document(stored)
        if document is None:
            return Receipt("cancelled")
        tables = sum(block.type == "table" for block in document.blocks)
        receipt = Receipt(
            "unchanged", stored.version, None, document.pages, tables, stored.chunks, status=document.status
        )
        if not is_new:
            return receipt
        receipt = replace(receipt, outcome=_OUTCOMES[snapshot.status(stored, date.today())], warnings=document.warnings)
        return (
            receipt if receipt.outcome == "outdated" else await self._with_changes(receipt, snapshot, stored, document)
        )

    async def _with_changes(self, receipt: Receipt, snapshot: Snapshot, stored: Stored, document: Document) -> Receipt:
        lineage = snapshot.lineages[stored.version.document_id]
        previous = lineage.displaced_by(stored, date.today())
        if previous is None or (old := await self._document(previous)) is None:
            return receipt
        warnings = list(receipt.warnings)
        earlier = lineage.versions[: lineage.versions.index(stored)]
        last = next(each for each in reversed(earlier) if each.state == "accepted")
        if last is not previous and last.starts > max(stored.starts, date.today()):
            warnings.append(
                f"This also replaces the version that was to take effect on {last.starts.day} {last.starts:%B %Y}. "
                "Upload that one again if it still should."
            )
        return replace(
            receipt,
            outcome="replaced" if receipt.outcome == "added" else receipt.outcome,
            previous=previous.version,
            warnings=warnings,
            changes=await asyncio.to_thread(describe_changes, old, document),
        )

    async def _document(self, stored: Stored) -> Document | None:
        """None if the version has just been removed."""
        try:
            return (await self._library.contents.content(stored.version)).document
        except KeyError:
            return None


def _local_copy(snapshot: Snapshot, copies: list[Stored]) -> Stored | None:
    """The same bytes under a second path would only crowd the search results."""
    for stored in copies:
        lineage = snapshot.lineages[stored.version.document_id]
        if lineage.place == LOCAL and not lineage.source and snapshot.status(stored, date.today()) == "live":
            return stored
    return None
