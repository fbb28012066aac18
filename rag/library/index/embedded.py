"""Qdrant Edge, in process. Only one process may open a shard, so each takes the first copy that is free."""

from __future__ import annotations

import asyncio
import logging
import shutil
from collections.abc import Callable, Collection, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import qdrant_edge as edge
from filelock import BaseFileLock

from rag.encoders.base import Vectors
from rag.errors import Unavailable
from rag.library.database import require_space
from rag.library.index.base import DENSE, ENTRY, KEYWORDS, MAX_ENTRIES, Match, Point
from rag.library.locks import try_lock

log = logging.getLogger(__name__)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

BROKEN = "The search index cannot be used just now and is being rebuilt. Please try again shortly."


def _on_its_thread(
    method: Callable[Concatenate[EmbeddedIndex, Arguments], Result],
) -> Callable[Concatenate[EmbeddedIndex, Arguments], Coroutine[Any, Any, Result]]:
    """Makes a blocking method a coroutine, and its failure `Unavailable`."""

    async def run(index: EmbeddedIndex, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await asyncio.wrap_future(index._thread.submit(index._guarded, lambda: method(index, *args, **kwargs)))

    return run


class EmbeddedIndex:
    shared = False

    def __init__(self, folder: Path, name: str, dimensions: Callable[[], int]) -> None:
        self._folder = folder
        self._name = name
        self._dimensions = dimensions
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="index")
        self._copy: tuple[Path, BaseFileLock] | None = None
        self._shard: edge.EdgeShard | None = None

    @_on_its_thread
    def check(self) -> None:
        self._check_space()

    @_on_its_thread
    def add(self, points: Sequence[Point]) -> None:
        self._check_space()
        shard = self._open() or self._create()
        shard.update(edge.UpdateOperation.upsert_points([_edge_point(point) for point in points]))

    @_on_its_thread
    def flush(self) -> None:
        if self._shard:
            self._shard.flush()

    @_on_its_thread
    def counts(self) -> dict[str, int]:
        shard = self._open()
        hits = shard.facet(edge.FacetRequest(ENTRY, MAX_ENTRIES, exact=True)).hits if shard else []
        return {str(hit.value): hit.count for hit in hits if hit.count}

    @_on_its_thread
    def search(
        self, dense: Vectors, keywords: edge.SparseVector, entries: Collection[str], limit: int
    ) -> tuple[list[Match], list[Match]]:
        if not entries:
            return [], []
        if (shard := self._open()) is None:
            raise Unavailable(BROKEN)
        within = _within(entries)
        by_meaning = edge.Query.Nearest(dense.tolist(), DENSE)
        by_words = edge.Query.Nearest(keywords, KEYWORDS)
        rarity = edge.SearchParams(idf=edge.IdfParams(within))
        requests = [
            edge.QueryRequest(limit, query=by_meaning, filter=within, with_payload=True),
            edge.QueryRequest(limit, query=by_words, filter=within, with_payload=True, params=rarity),
        ]
        first, second = ([Match.of(point) for point in shard.query(request)] for request in requests)
        return first, second

    @_on_its_thread
    def drop(self, entries: Collection[str]) -> None:
        if entries and (shard := self._open()):
            shard.update(edge.UpdateOperation.delete_points_by_filter(_within(entries)))

    @_on_its_thread
    def compact(self) -> None:
        if shard := self._open():
            self._check_space(sum(path.stat().st_size for path in self._claim().rglob("*")))
            shard.optimize()

    @_on_its_thread
    def discard_unused(self) -> None:
        self._claim()
        for path in self._folder.iterdir():
            if path.is_dir() and (lock := try_lock(_lock_file(path))):
                shutil.rmtree(path, ignore_errors=True)
                lock.release()

    async def close(self) -> None:
        await asyncio.to_thread(self._thread.shutdown)
        await asyncio.to_thread(self._close_shard)
        if self._copy:
            self._copy[1].release()

    def _guarded(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        except Unavailable:
            raise
        except OSError as error:
            raise Unavailable(f"The search index's folder cannot be used: {error.strerror}.") from error
        # A panic in Edge is no Exception.
        except BaseException as error:
            log.exception("The embedded index failed, and will be refilled from the catalog")
            self._wipe()
            raise Unavailable(BROKEN) from error

    def _claim(self) -> Path:
        if self._copy is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            paths = (self._folder / f"{self._name}-{number}" for number in count())
            self._copy = next((path, lock) for path in paths if (lock := try_lock(_lock_file(path))))
        return self._copy[0]

    def _open(self) -> edge.EdgeShard | None:
        """None until something has been added."""
        if self._shard is None and (path := self._claim()).exists():
            self._check_space()
            try:
                self._shard = edge.EdgeShard.load(str(path))
                if ENTRY not in self._shard.info().payload_schema:
                    self._wipe()
            except BaseException:
                log.warning("The embedded index cannot be opened, and will be refilled from the catalog")
                self._wipe()
        return self._shard

    def _create(self) -> edge.EdgeShard:
        config = edge.EdgeConfig(
            vectors={DENSE: edge.EdgeVectorParams(self._dimensions(), edge.Distance.Dot)},
            sparse_vectors={KEYWORDS: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
            # Search is exact, with no graph: building one would hold the GIL for minutes.
            hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=16, full_scan_threshold=10_000, payload_m=0),
            optimizers=edge.EdgeOptimizersConfig(deleted_threshold=0.0, vacuum_min_vector_number=1),
            # The catalog is the log: whatever a crash loses is added again from there.
            wal_enabled=False,
        )
        self._claim().mkdir(exist_ok=True)
        self._shard = edge.EdgeShard.create(str(self._claim()), config)
        self._shard.update(edge.UpdateOperation.create_field_index(ENTRY, edge.PayloadSchemaType.Keyword))
        return self._shard

    def _check_space(self, needed: int = 0) -> None:
        require_space(self._claim().parent, needed)

    def _close_shard(self) -> None:
        shard, self._shard = self._shard, None
        if shard is not None:
            with suppress(BaseException):
                shard.close()

    def _wipe(self) -> None:
        self._close_shard()
        if self._copy:
            shutil.rmtree(self._copy[0], ignore_errors=True)


def _lock_file(copy: Path) -> Path:
    return copy.with_name(f"{copy.name}.lock")


def _within(entries: Collection[str]) -> edge.Filter:
    return edge.Filter(must=[edge.FieldCondition(ENTRY, match=edge.MatchAny(list(entries)))])


def _edge_point(point: Point) -> edge.Point:
    vectors: dict[str, Any] = {KEYWORDS: point.keywords}
    if point.dense is not None:
        vectors[DENSE] = point.dense.tolist()
    return edge.Point(point.id, vectors, point.payload)
