"""Cells in words: the value as the document spells it, with its unit, row, column and date."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal, localcontext

from rag.answers import Answer, Citation
from rag.tables.labels import Label
from rag.tables.sheets import Fact, Sheet
from rag.text.values import Interval, Number, parse_value

LONGEST_NAME, LONGEST_CAPTION, LONGEST_CELL = 110, 80, 420
LONGEST_TEXT = 500
MOST_SPOKEN, MOST_CITATIONS = 12, 6
MOST_DECIMALS = 4

_SCALE = re.compile(
    r"\bin (?:thousands|millions|billions|lakhs|crores|dollars|euros|pounds|rupees)\b(?:,? except[^)]{1,40}(?=\)))?",
    re.IGNORECASE,
)
_MILLIONS = re.compile(r"(?:US|A|C)?[$£€] ?(?:m|million)", re.IGNORECASE)
_ONLY_SCALE = re.compile(r"\(?(?:(?:amounts|dollars|unaudited,) )?in (?:thousands|[mb]illions)\b[^)]*\)?", re.I)
_NUMBERING = re.compile(r"^\d[\d.]*[A-Z]?\.?\s+(?=[A-Z])(?<!\d{4}\s)")
_MULTIPLES = {10**3: " thousand", 10**5: " lakh", 10**6: " million", 10**7: " crore", 10**9: " billion"}
COINS = {"cent": "$", "pence": "£"}
_FOOTNOTE = re.compile(r"(?:\s*\((?:\d|[a-z])\)|\*+)+$|[:,.]$")


def clip(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def spell(label: Label) -> str:
    """With the name of its axis where it says little alone: "Grade 7" for "7"."""
    text = _NUMBERING.sub("", label.text) if label.origin == "heading" else label.text
    text = clip(_FOOTNOTE.sub("", text), LONGEST_NAME)
    band = parse_value(text)
    bare = isinstance(band, Number | Interval) and not (band.unit or band.currency)
    named = (bare or len(text) <= 2) if label.origin == "row" else (bare and text.isdigit())
    return f"{label.heading} {text}" if named and label.heading not in ("", text) else text


def join(labels: Iterable[Label]) -> str:
    return ", ".join(dict.fromkeys(filter(None, map(spell, labels))))


def value(fact: Fact) -> str:
    return clip(fact.raw.removeprefix("mailto:"), LONGEST_CELL) or "not listed"


def place(fact: Fact) -> list[Label]:
    """All that tells a cell from the others, its effective date aside."""
    heading = fact.sheet.heading
    labels = [heading] if heading and len(heading.text) <= LONGEST_CAPTION else []
    return [label for label in [*labels, *(own for own in fact.labels if not own.effective)] if not _is_scale(label)]


def _is_scale(label: Label) -> bool:
    """Whether it says no more than "(in thousands)"."""
    return bool(_ONLY_SCALE.fullmatch(label.text))


def shared_and_own(facts: Sequence[Fact]) -> tuple[str, list[str]]:
    """What the cells have in common, and then the name of each."""
    places = [[spell(label) for label in place(fact)] for fact in facts]
    if len({effective(fact) for fact in facts}) > 1:
        places = [[*names, effective(fact)] for names, fact in zip(places, facts, strict=True)]
    common = set(places[0]).intersection(*places[1:]) if len(facts) > 1 else set()
    shared = ", ".join(dict.fromkeys(name for name in places[0] if name in common and name))
    return shared, [", ".join(dict.fromkeys(name for name in names if name and name not in common)) for names in places]


def itemise(facts: Sequence[Fact]) -> str:
    """Each value after what sets it apart from the others."""
    names = shared_and_own(facts)[1]
    return "; ".join(f"{name}: {value(fact)}" if name else value(fact) for name, fact in zip(names, facts, strict=True))


def answered(
    subject: str, text: str, facts: Sequence[Fact], *, working: Sequence[str] = (), table: list[list[str]] | None = None
) -> Answer:
    text = f"{subject}: {text}" if subject else text
    capital = text[0].upper() if not subject and text.startswith(("the ", "no ", "none ")) else text[0]
    return Answer(status="answered", text=capital + text[1:], working=list(working), table=table, citations=cite(facts))


def effective(fact: Fact) -> str:
    if not (label := fact.effective):
        return ""
    date = next(term for term in label.terms if term.value == label.effective)
    rest = label.text[date.start :] if label.origin in ("row", "column") else date.text
    return f"effective {clip(rest, LONGEST_NAME)}"


def footing(facts: Sequence[Fact]) -> str:
    """The scale and the effective date, where the cells share them and their names have not said them."""
    dates = {effective(fact) for fact in facts}
    parts = [scale(facts[0]), dates.pop() if len(dates) == 1 else ""]
    return f" ({'; '.join(filter(None, parts))})" if any(parts) else ""


def scale(fact: Fact) -> str:
    """Such as "in thousands", where the table says it once for all its amounts."""
    number = fact.number
    if not number or number.unit or any(_SCALE.search(label.text) for label in place(fact)):
        return ""
    if re.search(r"(?i)%|percent|\bper\b|\bratio\b|\bnumber of\b", join(place(fact)[-3:])):
        return ""
    if any(_MILLIONS.fullmatch(label.text) for label in fact.column_name):
        return "in millions"
    texts = [
        *(label.text for label in fact.labels),
        fact.sheet.columns[0].name,
        *(label.text for label in fact.sheet.scope),
    ]
    return next((match[0].lower() for text in texts if (match := _SCALE.search(text))), "")


def amount(total: Decimal, like: Number, *, decimals: int | None = None) -> str:
    """A computed figure, in the currency and unit of those that it came from."""
    if like.unit in COINS and abs(total) >= 100:
        total, like = total / 100, Number(Decimal("0.00"), currency=COINS[like.unit])
    figure = total / like.scale
    if decimals is None:
        decimals = min(MOST_DECIMALS, max(_decimals(like.amount), _decimals(figure.normalize())))
        decimals = 2 if like.currency and decimals == 1 and _decimals(like.amount) != 1 else decimals
    with localcontext(rounding=ROUND_HALF_UP):
        digits = f"{abs(figure):,.{decimals}f}"
    currency = like.currency + " " * like.currency.isalpha()
    plural = abs(figure) != 1 and like.unit not in ("km", "kg", "pence")
    unit = like.unit if like.unit in ("", "%") else f" {like.unit}{'s' * plural}"
    return f"{'-' * (figure < 0)}{currency}{digits}{_MULTIPLES.get(like.scale, '')}{unit}"


def multiplied(rate: Number, quantity: Number) -> str:
    """Money keeps its cents; "12.0 days" does not keep its zero."""
    return amount(rate.total * quantity.total, replace(rate, amount=Decimal(0)) if rate.unit else rate)


def _decimals(number: Decimal) -> int:
    exponent = number.as_tuple().exponent
    return max(0, -exponent) if isinstance(exponent, int) else 0


def title(sheet: Sheet) -> str:
    names = [label.text for label in sheet.scope if label.origin in ("caption", "heading", "title")]
    return clip(names[0], LONGEST_CAPTION) if names else sheet.version.name


def cite(facts: Sequence[Fact]) -> list[Citation]:
    """A citation a cell, or for many cells one a table."""
    if len(facts) <= MOST_CITATIONS:
        return [_citation(fact, join(fact.row_name), join(fact.column_name)) for fact in facts]
    citations = []
    for sheet in dict.fromkeys(fact.sheet for fact in facts):
        own = [fact for fact in facts if fact.sheet is sheet]
        row = join(own[0].row_name) if len({fact.row for fact in own}) == 1 else ""
        column = join(own[0].column_name) if len({fact.column for fact in own}) == 1 else ""
        citations.append(_citation(own[0], row, column))
    return citations[:MOST_CITATIONS]


def _citation(fact: Fact, row: str, column: str) -> Citation:
    sheet, block = fact.sheet, fact.sheet.block
    pages = block.table.row_pages if block.table else []
    whole_row = " | ".join(cell for cell in sheet.grid[fact.row] if cell)
    return Citation(
        document=sheet.version.name,
        version_id=sheet.version.id,
        page=sheet.column_pages.get(fact.column, pages[fact.row] if fact.row < len(pages) else block.page),
        section=" > ".join(dict.fromkeys(filter(None, [*block.path, clip(sheet.caption, LONGEST_CAPTION)]))),
        quote=clip(fact.raw if row and column and fact.raw else whole_row, LONGEST_CELL),
        row=row or None,
        column=column or None,
        ocr=block.ocr,
    )
