"""Which of the processes that share a data folder are alive. The system frees a dead process's file lock at once."""

from __future__ import annotations

from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock

from rag.library.locks import try_lock


class Presence:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._name = uuid4().hex
        self._lock: BaseFileLock | None = None

    def name(self) -> str:
        """This process's name, which is announced on first use."""
        if self._lock is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = try_lock(self._folder / f"{self._name}.lock")
            # Only after the lock is held, or another process could take this one for dead.
            (self._folder / f"{self._name}.started").touch()
        return self._name

    def departed(self) -> list[str]:
        names = []
        for path in self._folder.glob("*.started"):
            if lock := try_lock(path.with_suffix(".lock")):
                lock.release()
                names.append(path.stem)
        return names

    def forget(self, name: str) -> None:
        for suffix in ("started", "lock"):
            (self._folder / f"{name}.{suffix}").unlink(missing_ok=True)

    def leave(self) -> None:
        if self._lock is not None:
            self._lock.release()
