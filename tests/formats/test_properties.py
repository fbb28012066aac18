import contextlib
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from ingestion.changes import describe_changes
from ingestion.chunking import chunk_document
from ingestion.readers.workbook.number_formats import displayed
from ingestion.structure.document import structure
from rag.documents import Block, Document, Table
from rag.errors import Refusal
from tests.support.reading import markdown_table, read

SAMPLES = {
    "a.md": "---\ntitle: T\n---\n# Pay\n\n**Rates**\n\n- Effective 1 May 2030\n  1. [a](mailto:a@b.org) ~~b~~\n\n"
    + markdown_table("|Hotel|", "Band|City|Town", "A|90|70", "|80|60", "Note: x||")
    + "\n```\ncode\n```\n<table><tr><td>a<td>1</table>\n",
    "a.html": "<html><h1>Pay</h1><table><caption>Caps</caption><tr><th rowspan=2>Band<th colspan=2>Hotel<tr><th>City"
    "<th>Town<tr><td rowspan=0>A<td>90<td>70<tr><td>8<td>6</table>"
    "<ol start=3><li>a<ul><li>b</ul></ol><pre>a  1\nb  2</pre>",
    "a.csv": 'Title,,\n\nZone,City,Cap\nNorth,Oban,"1,200"\n,Wick,80\n\nMore\nZone,Low,High,,A,B\nSouth,1,2,,c,3\n',
    "a.txt": "PAY\n===\n\n1.1 Rates\nBand   City   Town\nA        90     70\nB               60\n\na\tb\n1\t2\n\n"
    "Mira Osei\nTel: 020 7946 0101\nmira [at] example [dot] org\n",
    "a.rtf": r"{\rtf1{\fonttbl{\f1 Wingdings;}}{\b Pay}\par{\listtext 1.}Caf\'e9 {\strike 5}\u8364?9\par"
    r"\trowd\cellx1\clvmrg\cellx2\intbl A\cell{\f1\'fc}\cell\row\pard"
    r'{\field{\*\fldinst HYPERLINK "https://a.example"}{\fldrslt here}}{\footnote Net.}\par}',
    "a.eml": "From: A <a@example.org>\nDate: Tue, 2 Apr 2030 10:00 +0000\nSubject: =?utf-8?q?Pay?=\n"
    "Content-Type: text/plain; charset=utf-8\n\nThe cap is 5.\n",
}
DEBRIS = st.sampled_from(
    [bytes([byte]) for byte in b'\n\t\r |,;"<>#*-:=0\x00\xff'] + [b"\n\n", b"<tr>", b"<td colspan=3>"]
)
EDITS = st.lists(st.tuples(st.integers(0, 400), st.integers(0, 25), DEBRIS | st.binary(max_size=3)), max_size=6)

# Each "@" becomes a word of its own, so that a lost one is noticed.
CELLS = st.sampled_from(["", "", "@", "@ @", "1,200", "35", "2030", "1 May 2030", "—", "Total"])
GRIDS = st.integers(1, 5).flatmap(
    lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), min_size=1, max_size=9)
)
SENTENCES = st.builds(
    lambda words, count: f"The {'@ ' * words}ends. " * count, st.sampled_from([1, 9, 400]), st.integers(1, 25)
)
LINES = st.sampled_from(
    ["@", "@ @:", "1.2 The @", "Table 1: @", "Effective 1 May 2030 @", "Tel: 020 7946 0101", "Note: @"]
)
BLOCKS = st.one_of(
    st.builds(Block, type=st.just("heading"), text=LINES, level=st.integers(0, 3)),
    st.builds(Block, type=st.sampled_from(["paragraph", "code"]), text=LINES | SENTENCES.map(lambda text: text[:3000])),
    st.builds(Block, type=st.just("list"), text=st.integers(1, 90).map(lambda count: "- @ @\n  - @\n" * count)),
    GRIDS.map(lambda rows: Block(type="table", text="", table=Table(rows=rows))),
)


def with_unique_words(blocks):
    counter = iter(range(1_000_000))
    stored = Document(name="a", blocks=blocks).model_dump_json()
    return Document.model_validate_json(re.sub("@", lambda _: f"w{next(counter)}w", stored))


def words(text):
    return set(re.findall(r"w\d+w", text))


@settings(max_examples=150)
@given(st.lists(BLOCKS, min_size=1, max_size=8))
def test_structure_and_chunking_lose_no_text(blocks):
    raw = with_unique_words(blocks)
    chunks = chunk_document(structure(raw))
    assert words(" ".join(chunk.search_text for chunk in chunks)) == words(raw.model_dump_json())


@settings(max_examples=40)
@given(st.integers(1, 200), st.integers(2, 7), st.integers(1, 12))
def test_every_row_is_in_one_chunk_under_its_header(height, width, length):
    header = [f"Label {column}" for column in "ABCDEFG"[:width]]
    rows = [
        [f"Row {'x' * length} {row}", *(str(row * 7 + column + 3000) for column in range(1, width))]
        for row in range(height)
    ]
    chunks = chunk_document(read("Caps\n\n" + markdown_table(*map("|".join, [header, *rows]))))
    assert [index for chunk in chunks for index in range(*chunk.rows)] == list(range(1, height + 1))
    for chunk in chunks:
        own = rows[chunk.rows[0] - 1 : chunk.rows[1] - 1]
        assert chunk.text.split("\n") == ["Caps", *map(" | ".join, [header, *own])]


@settings(max_examples=500)
@given(st.sampled_from(sorted(SAMPLES)), EDITS)
def test_a_mangled_file_is_read_or_refused(name, edits):
    data = SAMPLES[name].encode()
    for position, length, debris in edits:
        start = position % (len(data) + 1)
        data = data[:start] + debris + data[start + length :]
    with contextlib.suppress(Refusal):
        document = read(data, name)
        assert Document.model_validate_json(document.model_dump_json()) == document
        assert all(len(row) == b.table.width for b in document.blocks if b.table for row in b.table.filled())
        assert chunk_document(document)
        assert describe_changes(document, document) == []
        describe_changes(read(SAMPLES[name], name), document)


@settings(max_examples=200)
@given(st.floats() | st.integers() | st.datetimes() | st.times(), st.text('0#?.,;%"\\_*[]$<=@/Edmyh -', max_size=12))
def test_any_number_format_gives_text(value, number_format):
    assert isinstance(displayed(value, number_format), str)
