"""One sync of one source: list it, take what changed, and only then remove what is gone.

Each file is settled in the catalog before the next, so a sync that is interrupted goes on from there.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from hashlib import sha256

from ingestion.options import MEGABYTE
from ingestion.pipeline import Pipeline, Receipt
from ingestion.reading import check_size
from ingestion.sources.base import Connector, Item, SourceError, Waypoint, Withheld, too_many
from ingestion.sources.kinds import connect
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Known, News, Source
from ingestion.sources.store import Sources
from rag.errors import PolicybotError, Refusal, Unavailable
from rag.library.catalog import digest_of, storable
from rag.library.records import LOCAL, Upload, now
from rag.library.snapshot import Lineage
from rag.text.phrases import counted, shortened, spelled

log = logging.getLogger(__name__)

# A limit may have been raised since, or the machine have had too little memory.
RETRY_REFUSED_AFTER = timedelta(days=1)
MOST_FAULTS_IN_A_ROW = 10
LONGEST_NAME = 200
# PostgreSQL cannot index a much longer one.
LONGEST_KEY_BYTES = 1000
NEWER_UNREAD = "A newer version of this document could not be read from its source, so it may be out of date."
UNEXPECTED = "It gave a reply that I do not understand. The bot's log has the details."


class Watcher:
    """Told how a sync is going. This one does nothing with that."""

    def waiting(self) -> None:
        """Another process is syncing the source."""

    def listing(self, found: int) -> None: ...

    def fetching(self, name: str, done: int, total: int) -> None: ...

    def happened(self, news: News, changes: Sequence[str]) -> None: ...


@dataclass(frozen=True)
class Outcome:
    source: Source
    """With the sync's error, if it failed."""
    news: list[News]
    fetched: int
    withheld: int
    """How many restricted pages were skipped."""


class Sync:
    def __init__(
        self,
        source: Source,
        sources: Sources,
        pipeline: Pipeline,
        options: SourceOptions,
        watcher: Watcher,
        give_way: Callable[[], Awaitable[None]],
    ) -> None:
        self._source, self._sources, self._pipeline = source, sources, pipeline
        self._options, self._watcher, self._give_way = options, watcher, give_way
        self._started = now()
        self._known: dict[str, Known] = {}
        self._documents: dict[str, Lineage] = {}
        self._digests: set[str] = set()
        self._listed: set[str] = set()
        self._waypoints: set[str] = set()
        self._withheld: dict[str, bool] = {}
        """Whether each is certain."""
        self._current: set[str] = set()
        """The keys whose state at the source this sync has established."""
        self._vanished: dict[str, str] = {}
        """Their keys, by path and by digest. Empty unless the listing ran to its end."""
        self._news: list[News] = []
        self._fetched = self._fetched_bytes = 0
        self._faults_in_a_row: list[str] = []

    async def run(self, *, full: bool = False) -> Outcome:
        """With `full`, everything is fetched, whatever the source says of it."""
        self._documents = await self._sources.documents(self._source)
        for key, known in (await self._sources.known(self._source)).items():
            is_due = known.fault_at is not None and known.refused and now() - known.fault_at > RETRY_REFUSED_AFTER
            self._known[key] = replace(known, stamp="") if full or is_due else known
        self._digests = {known.digest for known in self._known.values() if known.taken}
        error = None
        try:
            async with _opened(self._source, self._options) as connector:
                await self._follow(connector)
        except SourceError as failure:
            error = failure
        source = await self._sources.finish(self._source, error)
        await self._set_warnings(source)
        return Outcome(source, self._news, self._fetched, len(self._withheld))

    async def _follow(self, connector: Connector) -> None:
        changed: list[Item] = []
        incomplete = None
        try:
            await self._list(connector, changed)
        except SourceError as error:
            incomplete = error
        else:
            self._note_vanished()
        await self._drop({key for key in {*self._known, *self._documents} if self._withheld.get(key.partition("/")[0])})
        # Those that failed before go last, so that they cannot keep the others out.
        changed.sort(key=lambda item: item.key in self._known and bool(self._known[item.key].fault))
        for done, item in enumerate(changed):
            self._watcher.fetching(item.name, done, len(changed))
            await self._take(item)
        if incomplete:
            raise incomplete
        if self._faults_in_a_row and not self._current:
            raise SourceError("unreachable", f"None of its files could be taken. {self._faults_in_a_row[-1]}")
        await self._remove_vanished()

    async def _list(self, connector: Connector, changed: list[Item]) -> None:
        async with aclosing(connector.items(dict(self._known))) as listing:
            while True:
                with _understanding():
                    entry = await anext(listing, None)
                if entry is None:
                    return
                entry = replace(entry, key=_stored_key(entry.key))
                if isinstance(entry, Withheld):
                    self._withheld[entry.key] = entry.is_certain
                elif entry.key not in self._listed and entry.key not in self._waypoints:
                    if len(self._listed) + len(self._waypoints) >= self._options.sync_max_items:
                        raise too_many(self._options)
                    changed += await self._meet(entry)
                    self._watcher.listing(len(self._listed))

    async def _meet(self, entry: Item | Waypoint) -> list[Item]:
        """The entry, if it is left to be fetched after the listing."""
        known = self._known.get(entry.key, Known(entry.key))
        if isinstance(entry, Waypoint):
            self._waypoints.add(entry.key)
            await self._save(replace(_sound(known), stamp=entry.stamp, memo=entry.memo, held=known.held))
            return []
        item = _cleaned(entry)
        self._listed.add(item.key)
        is_left_out = known.taken and item.key not in self._documents
        if is_left_out or (item.stamp and item.stamp == known.stamp):
            self._current.add(item.key)
            await self._save(replace(_as_listed(known if known.refused else _sound(known), item), stamp=item.stamp))
            await self._relabel(item)
        elif isinstance(item.content, bytes) and not self._may_have_moved(item.key, item.content):
            # Taken now, or a whole site would wait in memory.
            await self._take(item)
        else:
            return [item]
        return []

    def _may_have_moved(self, key: str, content: bytes) -> bool:
        return key not in self._documents and sha256(content).hexdigest() in self._digests

    async def _take(self, item: Item) -> None:
        before = self._known.get(item.key, Known(item.key))
        known = replace(_as_listed(before, item), stamp=item.stamp)
        try:
            data = await self._fetch(item)
            known = replace(known, digest=await asyncio.to_thread(lambda: sha256(data).hexdigest()))
            is_left_out = await self._recognise(item, known.digest)
            is_same = known.digest == before.digest and item.key in self._documents and not before.refused
            receipt = None if is_left_out or is_same else await self._ingest(item, data)
        except Refusal as refusal:
            fault = storable(str(refusal))
            is_news = (fault, known.digest) != (before.fault, before.digest)
            refused = replace(known, taken=item.key in self._documents, fault=fault, refused=True, fault_at=now())
            await self._save(refused, [News("refused", item.path or item.name, fault)] if is_news else [])
        except (SourceError, Unavailable) as error:
            return await self._postpone(_as_listed(before, item), error)
        else:
            await self._save(replace(_sound(known), taken=True), *_news_of(item, receipt))
            await self._relabel(item, receipt)
        self._current.add(item.key)
        self._faults_in_a_row.clear()
        return None

    async def _fetch(self, item: Item) -> bytes:
        if item.size:
            check_size(item.size, self._options)
        if self._fetched_bytes >= self._options.sync_max_bytes:
            limit = f"{self._options.sync_max_bytes / MEGABYTE:,.4g} MB, the limit (POLICYBOT_SYNC_MAX_BYTES)"
            raise SourceError("limit", f"One sync may download {limit}. The next goes on from here.")
        assert item.content is not None
        with _understanding():
            data = item.content if isinstance(item.content, bytes) else await item.content()
        self._fetched += 1
        self._fetched_bytes += len(data)
        return data

    async def _ingest(self, item: Item, data: bytes) -> Receipt:
        await self._give_way()
        source = self._source
        upload = Upload(
            name=item.name,
            data=data,
            place=source.place,
            visibility="public" if source.place == LOCAL else "private",
            path=source.identity_of(item.key),
            source=source.id,
            by_owner=True,
            link=item.link,
            received_at=self._started,
        )
        try:
            return await self._pipeline.ingest(upload)
        except PolicybotError:
            raise
        except Exception as error:
            log.exception("A file of source %s could not be taken", source.id)
            raise Refusal("Something went wrong in taking it. The bot's log has the details.") from error

    async def _postpone(self, known: Known, error: SourceError | Unavailable) -> None:
        if isinstance(error, SourceError) and error.is_general:
            raise error
        fault = storable(str(error))
        news = [] if known.fault else [News("refused", known.path or known.name, fault)]
        await self._save(replace(known, stamp="", fault=fault, fault_at=known.fault_at or now()), news)
        self._faults_in_a_row.append(fault)
        if len(self._faults_in_a_row) >= MOST_FAULTS_IN_A_ROW and not known.fault:
            raise SourceError("unreachable", f"{MOST_FAULTS_IN_A_ROW} files in a row could not be taken. {fault}")

    def _note_vanished(self) -> None:
        for key, known in self._known.items():
            if known.taken and key not in self._listed:
                self._vanished |= {mark: key for mark in (known.path, known.digest) if mark}

    async def _recognise(self, item: Item, digest: str) -> bool:
        """Carry a vanished document over to the file that it has become. True if it had been removed by hand."""
        formers = (self._vanished.get(mark) for mark in (item.path, digest))
        former = next((key for key in formers if key in self._known), None)
        if former is None or item.key in self._documents:
            return False
        await self._sources.move(self._source, former, item.key)
        del self._known[former]
        if former in self._documents:
            self._documents[item.key] = self._documents.pop(former)
        return item.key not in self._documents

    async def _remove_vanished(self) -> None:
        gone = self._documents.keys() - self._listed
        if len(gone) * 2 > len(self._documents) and (len(gone) > 1 or not self._listed):
            newly = [self._known.get(key, Known(key)) for key in sorted(gone)]
            newly = [replace(each, held=True) for each in newly if not each.held]
            await self._record(newly, [News("held", each.path or each.name) for each in newly])
            share = f"{len(gone):,} of its {counted(len(self._documents), 'document')}"
            remedy = f"If they are really gone, run `policybot sources confirm {self._source.id}`."
            raise SourceError("held", f"{share} vanished at once, so none has been removed. {remedy}")
        never_taken = {key for key, known in self._known.items() if not known.taken}
        await self._drop(gone | (never_taken - self._listed - self._waypoints))

    async def _drop(self, keys: set[str]) -> None:
        # What was removed by hand is remembered, so that it stays out if it comes back.
        keys = {key for key in keys if key in self._documents or not self._known[key].taken}
        await self._record([], await self._sources.drop(self._source, keys))
        for key in keys:
            self._known.pop(key, None)
            self._documents.pop(key, None)

    async def _relabel(self, item: Item, receipt: Receipt | None = None) -> None:
        lineage = self._documents.get(item.key)
        version = receipt.version if receipt else lineage.versions[-1].version if lineage else None
        if version and (version.name, version.link) != (item.name, item.link):
            await self._sources.relabel(version.document_id, version.id, item.name, item.link)

    async def _save(self, known: Known, news: Sequence[News] = (), changes: Sequence[str] = ()) -> None:
        await self._record([] if known == self._known.get(known.key) else [known], news, changes)

    async def _record(self, items: Sequence[Known], news: Sequence[News], changes: Sequence[str] = ()) -> None:
        if items or news:
            await self._sources.save(self._source, items, news)
        self._known |= {item.key: item for item in items}
        self._news += news
        for each in news:
            self._watcher.happened(each, changes)

    async def _set_warnings(self, source: Source) -> None:
        wanted = {}
        for key, lineage in (await self._sources.documents(source)).items():
            warning = self._warning(source, self._known.get(key, Known(key)))
            if warning != lineage.versions[-1].version.warning:
                wanted[lineage.id] = warning
        await self._sources.warn(wanted)

    def _warning(self, source: Source, known: Known) -> str:
        if known.refused:
            return NEWER_UNREAD
        since = min(filter(None, (source.failing_since, known.fault_at)), default=None)
        if known.key in self._current or since is None or now() - since < timedelta(self._options.sync_warning_days):
            return ""
        return f"This document's source has been failing since {spelled(since)}, so it may be out of date."


def _opened(source: Source, options: SourceOptions) -> aclosing[Connector]:
    with _understanding():
        return aclosing(connect(source, options))


@contextmanager
def _understanding() -> Iterator[None]:
    """A service may change its replies at any time, and that is its source's failure, not the bot's."""
    try:
        yield
    except PolicybotError:
        raise
    except Exception as error:
        log.exception("A source gave an unexpected reply")
        raise SourceError("unexpected", UNEXPECTED) from error


def _stored_key(key: str) -> str:
    key = storable(key)
    return key if len(key.encode()) <= LONGEST_KEY_BYTES else digest_of(key)


def _cleaned(item: Item) -> Item:
    name = shortened(storable(item.name), LONGEST_NAME) or "Untitled"
    return replace(item, name=name, path=storable(item.path), stamp=storable(item.stamp))


def _as_listed(known: Known, item: Item) -> Known:
    return replace(known, name=item.name, path=item.path, memo=item.memo, held=False)


def _sound(known: Known) -> Known:
    return replace(known, fault="", refused=False, fault_at=None)


def _news_of(item: Item, receipt: Receipt | None) -> tuple[list[News], list[str]]:
    if receipt is None or receipt.version is None or receipt.outcome == "unchanged":
        return [], []
    version, previous = receipt.version, receipt.previous
    notes = [*([f"It is marked {receipt.status}."] if receipt.status else []), *receipt.warnings]
    if receipt.outcome == "scheduled" and version.effective:
        notes.insert(0, f"It takes effect on {spelled(version.effective)}.")
    news = News("added", item.path or item.name, storable(" ".join(notes)), version.id)
    if previous:
        news = replace(news, what="changed", previous_id=previous.id)
    return [news], receipt.changes
