"""A child process together with the programs that it has started."""

from __future__ import annotations

import contextlib
import subprocess

import psutil


def memory_with_children(process: subprocess.Popen[bytes]) -> int:
    total = 0
    for member in _family(process):
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def kill_with_children(process: subprocess.Popen[bytes]) -> None:
    for member in _family(process):
        with contextlib.suppress(psutil.Error):
            member.kill()
    process.wait()


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    # Once it has been waited for, its id may be another process's.
    if process.poll() is not None:
        return []
    try:
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.Error:
        return []
