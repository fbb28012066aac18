"""A local or mounted folder, such as a git checkout."""

from __future__ import annotations

import asyncio
import os
import stat
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from ingestion.sources.base import NOT_DOCUMENTS, Cause, Connector, Item, Listing, SourceError, failing, is_document
from ingestion.sources.records import Known

NANOSECONDS = 10**9
# Some file systems keep times to the second or two, within which a file can change again unnoticed.
SETTLING_SECONDS = 3


class Folder(Connector):
    takes_link = True

    @staticmethod
    def location_of(text: str) -> str:
        # Links are left in it: a deployment may turn one to each new checkout.
        folder = os.path.abspath(os.path.expanduser(text))  # noqa: PTH100, PTH111
        if not text or not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for a path that is out of reach)
            raise SourceError("missing", f"{folder} is not a folder.")
        return folder

    async def items(self, known: Mapping[str, Known]) -> Listing:
        found, errors = await asyncio.to_thread(self._walk)
        for item in found:
            yield item
        if errors:
            raise _unreadable(str(errors[0].filename), errors[0])

    def _walk(self) -> tuple[list[Item], list[OSError]]:
        root = Path(os.path.realpath(self.source.location))
        found: list[Item] = []
        errors: list[OSError] = []
        for folder, inner, names in os.walk(root, onerror=errors.append):
            within = Path(folder).relative_to(root)
            may_descend = len(within.parts) < self.options.sync_max_depth
            inner[:] = sorted(name for name in inner if may_descend and not name.startswith(NOT_DOCUMENTS))
            paths = ((within / name).as_posix() for name in sorted(names))
            found += filter(None, (self._item(root, path) for path in paths if is_document(path, pictures=True)))
            if len(found) > self.options.sync_max_items:
                break
        return found, errors

    def _item(self, root: Path, path: str) -> Item | None:
        file = root / path
        item = partial(Item, path, file.name, link=self.link_to(path), path=path)
        try:
            status = file.lstat()
            if stat.S_ISLNK(status.st_mode):
                # Whoever can write to the folder must not be able to publish the bot's other files.
                file = Path(os.path.realpath(file))
                if not file.is_relative_to(root) or not is_document(file.relative_to(root).as_posix(), pictures=True):
                    return None
                status = file.stat()
        except FileNotFoundError:
            return None
        except OSError as error:
            return item("", failing(_unreadable("It", error)))
        if not stat.S_ISREG(status.st_mode):
            return None
        return item(_stamp(status), partial(asyncio.to_thread, self._read, file), size=status.st_size)

    def _read(self, file: Path) -> bytes:
        try:
            # It may have been swapped for a link since it was listed.
            if os.path.realpath(file) != str(file):
                raise SourceError("missing", "It changed while it was being read.")
            with file.open("rb") as opened:
                # One byte over the limit is enough for the reader to refuse it.
                return opened.read(min(os.fstat(opened.fileno()).st_size, self.options.max_bytes) + 1)
        except OSError as error:
            raise _unreadable("It", error) from error


def _stamp(status: os.stat_result) -> str:
    """With the time of the last change of any kind, since a copy can keep another file's size and date."""
    if status.st_mtime_ns % NANOSECONDS == 0 and abs(time.time() - status.st_mtime) < SETTLING_SECONDS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _unreadable(what: str, error: OSError) -> SourceError:
    cause: Cause = "forbidden" if isinstance(error, PermissionError) else "missing"
    return SourceError(cause, f"{what} cannot be opened: {error.strerror}.")
