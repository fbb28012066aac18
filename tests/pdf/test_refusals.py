import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption

from ingestion.options import ReadingOptions
from ingestion.readers.image import read_image
from ingestion.readers.pdf import read_pdf, recognition
from ingestion.reading import read_document
from rag.errors import Refusal
from tests.support.pdfs import drawn, flowed, read, table, texts, write

PAGE = [(72, 300, "Claims are paid monthly.")]


def test_a_password_is_named():
    with pytest.raises(Refusal, match="password"):
        read(drawn(PAGE, encrypt="secret"))


def test_copy_protection_does_not_stop_reading():
    assert texts(drawn(PAGE, encrypt=StandardEncryption("", "owner", canCopy=0))) == ["Claims are paid monthly."]


@pytest.mark.parametrize("share", [0.1, 0.6, 0.99])
def test_truncation_is_named(share):
    data = drawn(PAGE, PAGE)
    with pytest.raises(Refusal, match="truncated"):
        read(data[: int(len(data) * share)])


def test_limits_are_named():
    with pytest.raises(Refusal, match=r"3 pages.*POLICYBOT_MAX_PAGES"):
        read(drawn(PAGE, PAGE, PAGE), max_pages=2)
    with pytest.raises(Refusal, match="POLICYBOT_MAX_CELLS"):
        read(flowed(table([["a", "b"], ["1", "2"]])), max_cells=3)


def test_blank_pages_alone_are_refused():
    with pytest.raises(Refusal, match="No text"):
        read(drawn([], []))


def test_a_damaged_page_is_named_and_the_rest_is_read():
    data = drawn(PAGE, PAGE, [(72, 300, "Keep receipts.")])
    kids = data[data.index(b"/Kids") :].split(b"]")[0]
    second = b" ".join(kids.split()[5:8])
    document = read(data.replace(kids, kids.replace(second, b"1 0 X")))
    assert document.blocks[0].text == "Claims are paid monthly."
    assert "damaged" in document.warnings[0]


def test_progress_counts_pages():
    calls = []
    read_pdf(drawn(PAGE, [], PAGE), "a.pdf", ReadingOptions(), lambda *call: calls.append(call))
    assert calls == [(1, 3), (2, 3), (3, 3)]


def test_a_truncated_image_is_refused():
    file = io.BytesIO()
    Image.effect_noise((200, 200), 50).save(file, "PNG")
    with pytest.raises(Refusal, match="truncated"):
        read_image(file.getvalue()[:2000], "a.png", ReadingOptions(), lambda done, total: None)


def ruled_page(canvas):
    canvas.grid([72, 172, 272], [500, 520, 540])
    for x, y, text in [*PAGE, (76, 266, "Band"), (176, 266, "Rate"), (76, 286, "A"), (176, 286, "12.50")]:
        write(canvas, x, y, text)


WHOLE = drawn(ruled_page, PAGE, pageCompression=0, invariant=1)


@settings(max_examples=120)
@given(
    st.lists(st.tuples(st.integers(0, len(WHOLE) - 1), st.sampled_from(b"0 9-.()/<\0\xff")), min_size=1, max_size=12)
)
def test_a_mangled_file_is_read_or_refused(changes):
    data = bytearray(WHOLE)
    for position, byte in changes:
        data[position] = byte
    with contextlib.suppress(Refusal):
        assert read(bytes(data), max_reading_seconds=1e-9).blocks


PLACES = st.tuples(st.integers(2, 12).map(lambda n: 40 * n), st.integers(20, 34).map(lambda n: 7 * n))
ENTRIES = st.sampled_from(
    ["12.5", "2025", "-", "$", "•", "1.", "Total", "and the", "Table 1", "(a)", "A much longer label"]
)


@settings(max_examples=150)
@given(st.dictionaries(PLACES, ENTRIES, max_size=30), st.lists(st.tuples(PLACES, PLACES), max_size=8), PLACES)
def test_no_layout_loses_a_word(entries, boxes, place):
    def page(canvas):
        for (x0, y0), (x1, y1) in boxes:
            canvas.rect(x0 - 3, 792 - y0 - 3, x1 - x0, y0 - y1)
        for (x, y), text in entries.items():
            write(canvas, x, y, text, 4)
        write(canvas, place[0] + 22, place[1], "Needle", 4)

    assert "".join(texts(drawn(page))).count("Needle") == 1


def test_without_ocr_a_scan_is_refused_by_the_name_of_what_is_missing(monkeypatch):
    monkeypatch.setattr(recognition, "find_spec", lambda name: None)
    picture = io.BytesIO()
    Image.effect_noise((300, 300), 100).save(picture, "PNG")
    with pytest.raises(Refusal, match="onnxruntime is not installed"):
        read_document(picture.getvalue(), "scan.png", ReadingOptions())
