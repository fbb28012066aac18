"""Has LibreOffice save one invented text, workbook and slide in the formats that no test library can write.

Run it as `python -m tests.formats.samples.make`. The tests read the saved files, and so need no LibreOffice.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.office import rich_slides, rich_word, rich_workbook

HERE = Path(__file__).parent
SOURCES = {
    "docx": (rich_word, ("odt", "rtf", "doc")),
    "xlsx": (rich_workbook, ("ods", "xls")),
    "pptx": (rich_slides, ("odp",)),
}

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for suffix, (make, targets) in SOURCES.items():
            source = Path(folder, f"rules.{suffix}")
            source.write_bytes(make())
            for target in targets:
                subprocess.run(["soffice", "--headless", "--convert-to", target, "--outdir", HERE, source], check=True)
