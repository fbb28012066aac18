"""Whether a converted model's files are whole. A full disk or a broken copy can cut one short."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

CHECKSUMS_FILE = "checksums.json"


def is_sound(folder: Path) -> bool:
    try:
        if (folder / CHECKSUMS_FILE).exists():
            recorded = json.loads((folder / CHECKSUMS_FILE).read_bytes())
            return all(_checksum(folder / name) == checksum for name, checksum in recorded.items())
        # It has just been converted, or was by release 0.1.0, which kept no checksums.
        _open_each_file(folder)
    except Exception:  # Each format's reader has errors of its own.
        return False
    with suppress(OSError):
        record_checksums(folder)
    return True


def record_checksums(folder: Path) -> None:
    checksums = {path.name: _checksum(path) for path in folder.iterdir() if not path.name.startswith("checksums")}
    staged = folder / f"{CHECKSUMS_FILE}.new"
    staged.write_text(json.dumps(checksums), encoding="utf-8")
    staged.replace(folder / CHECKSUMS_FILE)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _open_each_file(folder: Path) -> None:
    from ctranslate2 import Encoder

    for path in {folder / "tokenizer.json", *folder.glob("*.json")}:
        json.loads(path.read_bytes())
    for path in folder.glob("*.np[yz]"):
        np.load(path, mmap_mode="r")
    Encoder(str(folder), compute_type="int8")
