"""A cell's value as Excel displays it: 12.5% and 00042, not 0.125 and 42."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from rag.documents import Record

TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|.', re.IGNORECASE | re.DOTALL)
CONDITION = re.compile(r"\[(<=|>=|<|>|=)(-?\d+(?:\.\d+)?)\]")
PLACEHOLDERS = ("0", "#", "?")
SIGNIFICANT_DIGITS = 15
WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


class _Section(Record):
    """One of a format's parts between semicolons."""

    before: str
    digits: list[str]
    after: str
    condition: tuple[str, float] | None


def displayed(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format).strip()
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, date | time):
        return _moment(
            value,
            "".join(token for token in TOKEN.findall(number_format.lower()) if len(token) == 1 or token[0] == "\\"),
        )
    return str(value).strip()


def _moment(value: date | time, letters: str) -> str:
    """Months are named: the file knows which number is the month, and a reader of 02/04/2026 would not."""
    parts = []
    if isinstance(value, date):
        has_year = "y" in letters
        has_day = re.search(r"(?<!d)d{1,2}(?!d)", letters) is not None
        has_month = has_day or has_year or ("m" in letters and not re.search("[hs]", letters))
        if "ddd" in letters:
            parts.append(f"{value:%A}" if "dddd" in letters else f"{value:%a}")
        if has_year and "m" not in letters:
            parts.append(str(value.year))
        elif has_month:
            parts += [str(value.day)] * has_day + [f"{value:%B}"] + [str(value.year)] * (has_year or has_day)
    if (
        isinstance(value, datetime | time)
        and ("h" in letters or not parts)
        and (not parts or f"{value:%H%M}" != "0000")
    ):
        parts.append(f"{value:%I:%M %p}".lstrip("0") if "am/pm" in letters else f"{value:%H:%M}")
    return " ".join(parts)


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in TOKEN.findall(number_format):
        groups.append([]) if token == ";" else groups[-1].append(token)
    return [_section(tokens) for tokens in groups[:3]]


def _section(tokens: list[str]) -> _Section:
    places = [at for at, token in enumerate(tokens) if token in (*PLACEHOLDERS, "@") or token.lower() == "general"]
    start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    start -= places != [] and tokens[start - 1 : start] == ["."]
    while tokens[end : end + 1] == [","]:
        end += 1
    condition = next(filter(None, map(CONDITION.fullmatch, tokens)), None)
    return _Section(
        before="".join(map(_literal, tokens[:start])),
        digits=tokens[start:end] + ["%"] * tokens.count("%"),
        after="".join(map(_literal, tokens[end:])),
        condition=(condition[1], float(condition[2])) if condition else None,
    )


def _literal(token: str) -> str:
    if len(token) == 1:
        return token
    if token.startswith("[$"):
        symbol = token[2:-1].partition("-")[0]
        return f" {symbol} " if symbol.isalpha() else symbol
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")


def _number(value: float, number_format: str) -> str:
    amount = Decimal(value if isinstance(value, int) else f"{value:.{SIGNIFICANT_DIGITS}g}")
    if not amount.is_finite() or (number_format == "General" and isinstance(value, int)):
        return str(value)
    sections = _sections(number_format)
    if any(section.condition for section in sections):
        chosen = next((section for section in sections if _holds(section.condition, value)), sections[-1])
    else:
        index = 1 if value < 0 else 2 if value == 0 else 0
        chosen = sections[index if index < len(sections) else 0]
    text = " ".join(f"{chosen.before}{_digits(abs(amount), chosen.digits)}{chosen.after}".split())
    # Red is all that marks a negative in some formats, and colour does not survive.
    return f"-{text}" if value < 0 and text and not re.search(r"[-−(]|CR|DR", chosen.before + chosen.after) else text


def _holds(condition: tuple[str, float] | None, value: float) -> bool:
    if condition is None:
        return True
    sign, bound = condition
    return ("<" in sign and value < bound) or (">" in sign and value > bound) or ("=" in sign and value == bound)


def _digits(amount: Decimal, tokens: list[str]) -> str:
    if not tokens or (not amount and set(tokens) == {"?"}):
        return ""
    amount *= 100 ** min(tokens.count("%"), 1)
    tokens = [token for token in tokens if token != "%"]
    # Fractions and exponents are written out in full.
    if any(token.lower() in ("general", "@", "/", "e") for token in tokens):
        return f"{amount.normalize():f}"
    while tokens[-1:] == [","]:
        amount, tokens = amount / 1000, tokens[:-1]
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], [token for token in tokens[point:] if token in PLACEHOLDERS]
    whole, _, fraction = f"{amount.quantize(Decimal(1).scaleb(-len(after)), context=WIDE):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(after.count("0"), "0")
    whole = whole.zfill(before.count("0"))
    whole = f"{int(whole):,}" if "," in before else _into_mask(whole, before)
    return f"{whole}.{fraction}" if fraction else whole


def _into_mask(digits: str, mask: list[str]) -> str:
    """Fills a pattern such as 000-0000 from the right."""
    rest, shown = list(digits), []
    for token in reversed(mask):
        shown.append((rest.pop() if rest else "") if token in PLACEHOLDERS else _literal(token))
    return "".join([*rest, *reversed(shown)])
