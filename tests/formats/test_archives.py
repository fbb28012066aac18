import io
import struct
import zipfile

import pytest

from ingestion.archives import documents_in
from ingestion.options import ReadingOptions
from rag.errors import Refusal
from rag.library.records import Upload
from tests.support.office import rich_word
from tests.support.reading import read, texts

ID = "0123456789abcdef" * 2


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def unpacked(files, **limits):
    return {member.name: member.read() for member in documents_in(zipped(files), ReadingOptions(**limits))}


def test_a_notion_export_in_its_outer_zip():
    pages = {
        f"Wiki {ID}/Pay {ID}.md": "pay",
        f"Wiki {ID}/Desks {ID}.csv": "view",
        f"Wiki {ID}/Desks {ID}_all.csv": "all",
    }
    inner = zipped(pages | {f"Wiki {ID}/logo.png": "", "__MACOSX/._Pay.md": ""})
    assert unpacked({"Export-Part-1.zip": inner}) == {"Desks.csv": b"all", "Pay.md": b"pay"}


def test_a_confluence_export_without_its_index_and_styles():
    files = {"HR/index.html": "", "HR/Pay_12.html": "pay", "HR/styles/site.css": "", "HR/attachments/12/9.pdf": "pdf"}
    assert unpacked(files) == {"Pay_12.html": b"pay", "9.pdf": b"pdf"}


def test_namesakes_keep_their_folders_and_no_name_is_a_path():
    assert set(unpacked({"uk/pay.md": "", "us/pay.md": "", "../../x.md": ""})) == {"uk - pay.md", "us - pay.md", "x.md"}


def test_a_member_is_uploaded_where_its_archive_was():
    whole = Upload("all.zip", zipped({"pay.md": "pay"}), path="/hr/all.zip", by_owner=True)
    (member,) = documents_in(whole.data, ReadingOptions())
    part = member.upload(whole)
    assert (part.name, part.data, part.path, part.by_owner) == ("pay.md", b"pay", "/hr/all.zip/pay.md", True)


@pytest.mark.parametrize("data", [b"# Pay", rich_word(), b"PK\x03\x04 cut"], ids=["text", "docx", "damaged"])
def test_other_files_are_left_to_the_readers(data):
    assert documents_in(data, ReadingOptions()) is None


@pytest.mark.parametrize(
    ("files", "limits", "cause"),
    [
        ({"a.md": "x" * 900}, {"max_unpacked_bytes": 500}, "POLICYBOT_MAX_UNPACKED_BYTES"),
        ({"a.zip": zipped({"a.md": "x" * 400}), "b.md": "x" * 200}, {"max_unpacked_bytes": 500}, "UNPACKED_BYTES"),
        ({"a.md": "x" * 900}, {"max_bytes": 500}, "POLICYBOT_MAX_BYTES"),
        ({"a.exe": "x"}, {}, "no documents"),
    ],
    ids=["whole", "nested", "member", "empty"],
)
def test_a_refusal_names_its_cause(files, limits, cause):
    with pytest.raises(Refusal, match=cause):
        unpacked(files, **limits)


def compound_file(streams):
    """Office's old container, with streams of up to 64 bytes: a sector each for the two tables and the data."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, sibling, child, start, size):
        spelled = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", spelled, len(spelled), kind, 1, free, sibling, child, start, size)

    entries = [entry("Root Entry", 5, free, 1, 2, 512)]
    for index, (name, data) in enumerate(streams.items()):
        entries.append(entry(name, 2, index + 2 if index + 1 < len(streams) else free, free, index, len(data)))
    numbers = struct.pack("<16x5H6x9I", 62, 3, 0xFFFE, 9, 6, 0, 1, 3, 0, 4096, 1, 1, end, 0)
    header = (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + numbers + bytes(4)).ljust(512, b"\xff")
    chains = [struct.pack("<4I", 0xFFFFFFFD, end, end, end), struct.pack("<I", end) * len(streams)]
    data = b"".join(stream.ljust(64, b"\0") for stream in streams.values())
    return header + b"".join(it.ljust(512, b"\xff") for it in chains) + data.ljust(512, b"\0") + b"".join(entries)


def test_an_outlook_message():
    fields = {"0037": "New meal cap", "1000": "The cap is now £15."}
    streams = {f"__substg1.0_{key}001F": text.encode("utf-16-le") for key, text in fields.items()}
    listed = b"".join(struct.pack("<HHIQ", 0x1F, int(key, 16), 0, 2 * len(text) + 2) for key, text in fields.items())
    document = read(compound_file(streams | {"__properties_version1.0": bytes(32) + listed}), "a.msg")
    assert texts(document) == ["New meal cap", "The cap is now £15."]
