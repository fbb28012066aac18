"""Word and PowerPoint files from before 2007, which LibreOffice first saves in today's formats."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ingestion.options import ReadingOptions
from ingestion.processes import kill_with_children
from ingestion.readers.blocks import Progress
from ingestion.readers.slides import read_slides
from ingestion.readers.sniffing import sniff
from ingestion.readers.word import read_word
from rag.documents import Document
from rag.errors import Refusal

PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
MAX_SECONDS = 300
PASSED_ON = ("PATH", "SYSTEMROOT", "LANG")
"""It gets no more of the environment, which holds the bot's tokens."""
SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
</item></oor:items>"""


def read_old_word(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    return read_word(_converted(data, "doc", "MS Word 97", options), name, options, progress)


def read_old_slides(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    return read_slides(_converted(data, "ppt", "MS PowerPoint 97", options), name, options, progress)


def libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def _converted(data: bytes, suffix: str, reader: str, options: ReadingOptions) -> bytes:
    if not (program := libreoffice()):
        raise Refusal(f"A .{suffix} file needs LibreOffice, which is not installed. Save it as .{suffix}x or PDF.")
    with TemporaryDirectory(prefix="policybot-") as folder:
        source, profile = Path(folder, f"file.{suffix}"), Path(folder, "profile")
        source.write_bytes(data)
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(SETTINGS)
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", f"--infilter={reader}"]
        command += ["--convert-to", f"{suffix}x", "--outdir", folder, str(source)]
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ} | {"HOME": folder}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment) as process:
            try:
                process.wait(min(MAX_SECONDS, options.max_reading_seconds))
            except subprocess.TimeoutExpired:
                kill_with_children(process)
        result = source.with_suffix(f".{suffix}x")
        if process.returncode or not result.exists():
            raise Refusal(
                f"LibreOffice could not open it. It may be damaged or have a password: save it as .{suffix}x."
            )
        converted = result.read_bytes()
    sniff(converted, result.name, options)  # For the limit on what it unpacks to.
    return converted
