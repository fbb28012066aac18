"""Fetches a checkpoint, and keeps its converted model."""

import errno
import hashlib
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from rag.encoders.conversion import convert
from rag.encoders.soundness import is_sound
from rag.errors import Unavailable

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Raise this when a converted folder gains or changes a file: models are then converted again.
FOLDER_FORMAT = 2


def converted_folder(model: str, model_dir: Path) -> Path:
    """Where the converted model is, or will be, kept."""
    source = Path(model).expanduser()
    identity = model
    if (weights := source / "model.safetensors").is_file():
        identity = f"{source.resolve()}:{weights.stat().st_size}:{weights.stat().st_mtime_ns}"
    digest = hashlib.sha256(identity.encode()).hexdigest()[:10]
    return model_dir.expanduser() / f"{source.name}-{digest}-{FOLDER_FORMAT}"


def prepare(model: str, model_dir: Path, setting: str, convert: Callable[[Path, Path, str], None] = convert) -> Path:
    """The folder of the converted model. `setting` is the variable to name if it cannot be had."""
    folder = converted_folder(model, model_dir)
    if is_sound(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            # Another process may have done it meanwhile.
            if not is_sound(folder):
                _make(folder, model, setting, convert)
    except OSError as error:
        raise Unavailable(
            f"The model {model} is missing or damaged, and cannot be saved in {model_dir} ({error.strerror}). "
            "Set POLICYBOT_MODEL_DIR to a folder that can be written."
        ) from error
    return folder


def _make(folder: Path, model: str, setting: str, convert: Callable[[Path, Path, str], None]) -> None:
    source = _checkpoint(model, setting)
    if _damaged_files(source):
        source = _checkpoint(model, setting, afresh=True)
        if damaged := _damaged_files(source):
            raise Unavailable(f"The model {model} has a damaged {' and '.join(damaged)} in {source}. Fetch it again.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, "model")
        staged.mkdir()
        convert(source, staged, model)
        # This also records its checksums.
        if not is_sound(staged):
            raise OSError(errno.ENOSPC, "it was not written whole")
        if folder.exists():
            folder.rename(Path(scratch, "damaged"))
        staged.rename(folder)


def _damaged_files(source: Path) -> list[str]:
    from safetensors import SafetensorError, safe_open

    damaged = []
    for name in CHECKPOINT_FILES:
        try:
            json.loads((source / name).read_bytes()) if name.endswith(".json") else safe_open(source / name, "np")
        except (ValueError, OSError, SafetensorError):
            damaged.append(name)
    return damaged


def _checkpoint(model: str, setting: str, *, afresh: bool = False) -> Path:
    remedy = f"Put its {', '.join(CHECKPOINT_FILES)} in a folder, and set {setting} to that folder."
    if (source := Path(model).expanduser()).is_dir():
        if missing := [name for name in CHECKPOINT_FILES if not (source / name).is_file()]:
            raise Unavailable(f"The model folder {model} lacks {', '.join(missing)}. {remedy}")
        return source

    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        paths = [hf_hub_download(model, name, force_download=afresh) for name in CHECKPOINT_FILES]
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and OSError.
        raise Unavailable(f"The model {model} could not be downloaded ({type(error).__name__}). {remedy}") from error
    return Path(paths[0]).parent
