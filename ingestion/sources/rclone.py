"""Google Drive, SharePoint, OneDrive, Box, Dropbox, S3 and more, through the rclone program and its own credentials."""

from __future__ import annotations

import asyncio
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from ingestion.sources.base import Cause, Connector, Item, Listing, SourceError, capped, failing, is_document, too_many
from ingestion.sources.options import SourceOptions
from ingestion.sources.records import Known, Source
from rag.errors import Refusal
from rag.library.records import now
from rag.text.phrases import shortened

NOT_INSTALLED = (
    "rclone is not installed. Install it with `apt install rclone` or `brew install rclone`, "
    "or see https://rclone.org/install/."
)
REMOTE = re.compile(r":?\w[\w .+@-]*:.*")
# These list a hash that they have stored. Others would download each file to compute one.
HASHING = ("drive", "onedrive", "box", "dropbox", "s3")
ID_LINKS = {"drive": "https://drive.google.com/open?id=", "box": "https://app.box.com/file/"}
DROPBOX_LINK = "https://www.dropbox.com/preview/"
NOT_FOUND_EXITS = (3, 4)
SILENCE_SECONDS = 600
SETTLING = timedelta(seconds=3)
LONGEST_COMPLAINT = 300
TWO_OF_A_NAME = "Two files in its folder have this name, so I cannot tell which I would get. Rename one."
SECRET_NAMES = ("KEY", "PASS", "SECRET", "TOKEN", "CREDENTIALS", "SAS")


class Rclone(Connector):
    takes_link = True

    def __init__(self, source: Source, options: SourceOptions) -> None:
        super().__init__(source, options)
        if (program := shutil.which("rclone")) is None:
            raise SourceError("setup", NOT_INSTALLED)
        self._program = program

    @staticmethod
    def location_of(text: str) -> str:
        if "://" in text or not (REMOTE.fullmatch(text) or os.path.isabs(text)):  # noqa: PTH117
            raise SourceError(
                "setup",
                "Give an rclone source as REMOTE:FOLDER, such as drive:HR/Policies. "
                "Its options and credentials belong in `rclone config`, since the location is stored and shown.",
            )
        return text if text.endswith(":/") else text.rstrip("/") or text

    async def items(self, known: Mapping[str, Known]) -> Listing:
        backend = await self._backend()
        top = json.loads(await self._output("lsjson", "--stat", "--", self.source.location))
        if not top["IsDir"]:
            raise SourceError("setup", f"{self.source.location} is a file. Give the folder that it is in.")
        entries: list[dict[str, Any]] = []
        error = None
        try:
            await self._list(backend, entries)
        except SourceError as failure:
            error = failure
        namesakes = Counter(entry["Path"] for entry in entries)
        for entry in sorted(entries, key=lambda entry: entry["Path"]):
            path, file_id = entry["Path"], entry.get("ID", "")
            is_clear = namesakes[path] == 1
            yield Item(
                key=file_id or path,
                name=PurePosixPath(path).name,
                stamp=_stamp(entry) if is_clear else "",
                content=partial(self._read, path) if is_clear else failing(Refusal(TWO_OF_A_NAME)),
                link=self._link(backend, file_id, path),
                path=path,
                size=entry["Size"] if entry["Size"] >= 0 else None,
            )
        if error:
            raise error

    async def _backend(self) -> str:
        remote = self.source.location.partition(":")[0].casefold()
        lines = (await self._output("listremotes", "--long")).decode(errors="replace").splitlines()
        kinds = {name.casefold(): rest.split() for name, _, rest in (line.partition(":") for line in lines)}
        return next(iter(kinds.get(remote, [])), "")

    async def _list(self, backend: str, entries: list[dict[str, Any]]) -> None:
        """rclone prints an entry a line, so those before a failure can be used."""
        flags = ["--recursive", "--files-only", "--no-mimetype", "--use-server-modtime"]
        flags += [f"--max-depth={self.options.sync_max_depth + 1}", *(["--hash"] if backend in HASHING else [])]
        rest, is_whole = b"", False
        async with aclosing(self._run("lsjson", *flags, "--", self.source.location)) as output:
            async for part in output:
                *lines, rest = (rest + part).split(b"\n")
                is_whole |= b"]" in lines
                found = (json.loads(line.rstrip(b",\r")) for line in lines if line.startswith(b"{"))
                entries += [entry for entry in found if is_document(entry["Path"], pictures=True)]
                if len(entries) > self.options.sync_max_items:
                    raise too_many(self.options)
        if not is_whole:
            raise SourceError("unexpected", "rclone's listing was cut short.")

    async def _read(self, path: str) -> bytes:
        location = self.source.location
        file = location + path if location.endswith((":", "/")) else f"{location}/{path}"
        async with aclosing(self._run("cat", "--", file)) as output:
            return await capped(output, self.options)

    def _link(self, backend: str, file_id: str, path: str) -> str | None:
        """Never by `rclone link`, which would open the file to the whole world."""
        if self.source.link:
            return self.link_to(path)
        if backend in ID_LINKS and file_id:
            # A Drive shortcut has its target's id, a tab and its own.
            return ID_LINKS[backend] + quote(file_id.partition("\t")[0])
        if backend == "dropbox":
            return DROPBOX_LINK + quote(f"{self.source.location.partition(':')[2]}/{path}".lstrip("/"))
        return None

    async def _output(self, *arguments: str) -> bytes:
        async with aclosing(self._run(*arguments)) as output:
            return b"".join([part async for part in output])

    async def _run(self, *arguments: str) -> AsyncGenerator[bytes, None]:
        """Its output, in parts. Raises `SourceError` after the last unless it succeeded."""
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                self._program,
                "--ask-password=false",
                *arguments,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=pipe,
                stderr=pipe,
            )
        except OSError as error:
            raise SourceError("setup", f"rclone cannot be started: {error.strerror}.") from error
        assert process.stdout and process.stderr
        complaints = asyncio.create_task(process.stderr.read())
        try:
            while part := await _next_part(process.stdout):
                yield part
            if status := await process.wait():
                cause: Cause = "missing" if status in NOT_FOUND_EXITS else "unreachable"
                raise SourceError(cause, f"rclone failed: {_complaint(await complaints) or status}")
        except TimeoutError:
            raise SourceError("unreachable", f"rclone gave nothing for {SILENCE_SECONDS} seconds.") from None
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            # A process is not seen to end while its pipes hold anything.
            await asyncio.gather(process.stdout.read(), complaints, process.wait(), return_exceptions=True)


async def _next_part(stream: asyncio.StreamReader) -> bytes:
    async with asyncio.timeout(SILENCE_SECONDS):
        return await stream.read(2**16)


def _stamp(entry: dict[str, Any]) -> str:
    """A Google Doc has neither size nor hash. A time to the second says nothing of an edit within that second."""
    hashes = sorted(filter(None, (entry.get("Hashes") or {}).values()))
    if hashes:
        return " ".join([str(entry["Size"]), *hashes])
    if not entry.get("ModTime"):
        return ""
    changed = datetime.fromisoformat(entry["ModTime"])
    is_unsettled = not changed.microsecond and abs(now() - changed) < SETTLING
    return "" if is_unsettled else f"{entry['Size']} {changed.timestamp()}"


def _complaint(errors: bytes) -> str:
    """rclone's last message, without the time, and without what may be a credential."""
    lines = errors.decode(errors="replace").strip().splitlines()
    start = max((number for number, line in enumerate(lines) if line[:4].isdigit()), default=0)
    text = " ".join(lines[start:])
    for name, value in os.environ.items():
        if name.startswith("RCLONE_") and value and any(word in name for word in SECRET_NAMES):
            text = text.replace(value, "…")
    words = [_bare_address(word) if "://" in word else word for word in text.split()]
    return shortened(" ".join(words[2:] if text[:4].isdigit() else words), LONGEST_COMPLAINT)


def _bare_address(word: str) -> str:
    scheme, _, rest = word.partition("://")
    return f"{scheme}://{rest.partition('?')[0].rpartition('@')[2]}"
