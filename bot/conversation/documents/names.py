"""Finding a document by what a person calls it, and saying how it stands. Chat and `policybot docs` share these."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from rag.library.records import DocumentInfo, VersionInfo
from rag.text.phrases import spelled

SHORT_ID = 8


def named(documents: Sequence[DocumentInfo], name: str) -> list[DocumentInfo]:
    """By file name, path or id; failing those, by the words of the name without its extension, or of the title."""
    exact = [
        document
        for document in documents
        if name.casefold() == document.name.casefold()
        or name == document.path
        or (len(name) >= SHORT_ID and document.id.startswith(name))
    ]
    wanted = _words(name)
    return exact or [
        document
        for document in documents
        if wanted and wanted in (_words(PurePosixPath(document.name).stem), _words(document.history[0].version.title))
    ]


def current(document: DocumentInfo) -> VersionInfo:
    """The version in use, or else the newest."""
    return document.live or document.history[0]


def standing(entry: VersionInfo) -> str:
    if entry.status == "scheduled" and entry.version.effective:
        return f"takes effect on {spelled(entry.version.effective)}"
    return {"live": "in use", "pending": "waiting for approval", "retired": "withdrawn"}.get(entry.status, entry.status)


def summary(document: DocumentInfo) -> str:
    """Such as "in use; version 3 takes effect on 1 March 2027"."""
    main = current(document)
    ahead = [each for each in document.history if each is not main and each.status in ("pending", "scheduled")]
    return "; ".join([standing(main), *(f"version {each.number} {standing(each)}" for each in ahead)])


def roll_back_target(document: DocumentInfo, number: int | None = None) -> VersionInfo | None:
    """The numbered version; or else the one that was in use before the last replacement."""
    approved = [entry for entry in document.history if entry.status != "pending"]
    if number is not None:
        return next((entry for entry in approved if entry.number == number), None)
    newest = next((entry for entry in approved if entry.status in ("live", "scheduled")), None)
    earlier = approved if newest is None or document.superseded_by else approved[approved.index(newest) + 1 :]
    return next((entry for entry in earlier if entry.status != "retired"), earlier[0] if earlier else None)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.casefold()) if word != "the"]
