"""Taking in a text PDF beside the bare embedder, and then a version with one line of a clause struck out."""

from __future__ import annotations

import io

import pypdfium2

from benchmarks.corpus import contents
from benchmarks.measure import Cost, Row, measured
from bot.wiring import Services
from ingestion.embedding import worth_embedding
from rag.library.records import OPERATOR, Upload


async def text_pdfs(services: Services) -> list[Upload]:
    """The library's PDFs that needed no OCR, shortest first."""
    view = await services.library.view(OPERATOR)
    found = [
        content
        async for content in contents(services)
        if content.version.name.lower().endswith(".pdf") and not any(chunk.ocr for chunk in content.chunks)
    ]
    found.sort(key=lambda content: len(content.chunks))
    return [Upload(content.version.name, await view.original(content.version.id)) for content in found]


async def beside_embedder(empty: Services, pdfs: list[Upload]) -> list[Row]:
    """The shortest PDF starts the reading process, as an earlier upload would have; the longest is timed."""
    await empty.pipeline.ingest(pdfs[0])
    upload, costs = pdfs[-1], list[Cost]()
    revision = Upload(upload.name, _without_one_line(upload.data))
    with measured(costs, children=True):
        first = await empty.pipeline.ingest(upload)
    with measured(costs, children=True):
        second = await empty.pipeline.ingest(revision)
    assert first.version and second.outcome == "replaced" and second.changes
    chunks = (await empty.library.content(OPERATOR, first.version.id)).chunks
    with measured(costs):
        empty.embedder.embed_passages([chunk.search_text for chunk in worth_embedding(chunks)])
    whole, again, bare = costs
    overhead, share = whole.over(bare), again.over(whole)
    what = f"Ingesting a PDF of {first.pages} pages and {first.chunks} chunks"
    return [
        Row(what, whole, f"the bare embedder: {bare}", overhead, "1.3×", overhead.wall <= 1.3),
        Row("The same with one clause changed", again, "the first ingest", share, "0.2×", share.wall <= 0.2),
    ]


def _without_one_line(data: bytes) -> bytes:
    """The widest piece of text on the middle page is struck out."""
    pdf = pypdfium2.PdfDocument(data)
    page = pdf[len(pdf) // 2]
    pieces = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT], max_depth=1)
    page.remove_obj(max(pieces, key=lambda piece: piece.get_bounds()[2] - piece.get_bounds()[0]))
    page.gen_content()
    output = io.BytesIO()
    pdf.save(output)
    return output.getvalue()
