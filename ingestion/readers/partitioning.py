"""What the readers built on unstructured share: keeping it offline, and turning its elements into blocks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ingestion.readers.blocks import CellBudget, text_block
from ingestion.readers.html import html_blocks
from ingestion.structure.markers import CLAUSE, ITEM
from rag.documents import Block

if TYPE_CHECKING:
    from spacy.language import Language
    from unstructured.documents.elements import Element

NOT_TEXT = {"PageBreak", "PageNumber", "Image"}


def keep_offline() -> None:
    """Call before importing any of unstructured, which otherwise reports its use and downloads a spaCy model."""
    os.environ["DO_NOT_TRACK"] = "1"
    os.environ["UNSTRUCTURED_DISABLE_NOTICE"] = "1"
    from unstructured.nlp import tokenize

    tokenize._load_spacy_model = _blank_pipeline


def _blank_pipeline() -> Language:
    """The model only serves unstructured's guess at which lines are titles, which is not used here."""
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline


def element_blocks(elements: Iterable[Element], budget: CellBudget, *, paged: bool = False) -> Iterator[Block]:
    for element in elements:
        if element.category not in NOT_TEXT and element.text.strip():
            page = element.metadata.page_number if paged else None
            yield from (block.model_copy(update={"page": page}) for block in _blocks(element, budget))


def _blocks(element: Element, budget: CellBudget) -> list[Block]:
    text, metadata = element.text.strip(), element.metadata
    depth = metadata.category_depth or 0
    if metadata.text_as_html:
        return html_blocks(metadata.text_as_html, budget)
    if element.category == "Table":
        return [text_block(text)]
    if element.category == "Title":
        return [Block(type="heading", text=text, level=depth + 1)]
    block = text_block(text, bold=_is_bold(element))
    is_bulleted = element.category == "ListItem" and not ITEM.match(text) and not CLAUSE.match(text)
    if is_bulleted or (block.type == "paragraph" and ITEM.match(text)):
        return [Block(type="list", text=f"{'  ' * depth}{'• ' * is_bulleted}{' '.join(text.split())}")]
    return [block]


def _is_bold(element: Element) -> bool:
    """Whether all its letters are bold. An automatic number in front is not among the runs."""
    runs = zip(
        element.metadata.emphasized_text_contents or [], element.metadata.emphasized_text_tags or [], strict=False
    )
    bold = sum(sum(map(str.isalpha, text)) for text, tag in runs if tag == "b")
    numbered = ITEM.match(element.text)
    return 0 < sum(map(str.isalpha, element.text[numbered.end() if numbered else 0 :])) <= bold
