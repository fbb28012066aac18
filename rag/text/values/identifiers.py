"""Codes, phone numbers, email addresses and links."""

import re
from collections.abc import Iterator

from rag.text.values.types import Code, Contact, Found

PHONE_DIGITS = range(7, 16)
UNBROKEN_PHONE_DIGITS = 10
"""With no separators, fewer digits than this are an amount."""

_AT, _DOT = r"(?:@|\s?[\[(]at[\])]\s?)", r"(?:\.|\s?[\[(]dot[\])]\s?)"
_EMAIL = re.compile(
    rf"(?<![\w.+])(?<!\w-)\w[\w.+'-]{{0,63}}(?:{_DOT}\w+){{0,3}}{_AT}[\w-]+(?:{_DOT}[\w-]+)+", re.IGNORECASE
)
_LINK = re.compile(r"\b(?:https?://|www\.)[^\s<>\"|\])]*[^\s<>\"|\]).,;:!?']", re.IGNORECASE)
_PHONE = re.compile(
    r"(?<![\w$£€₹.,/+-])(?P<number>(?:\+ ?\d{1,3}[ .-]?|\d[ .-])?(?:\(\+?\d{1,5}\)[ .-]{0,2})?"
    r"\d{1,12}(?:(?:[ .]|[-–‑] ?)\d{2,8}){0,4})(?![\w%]|[,/]\d)(?:,? ?(?:ext\.?|extension|x) ?\d{1,5}\b)?",
    re.IGNORECASE,
)
_PHONE_SHAPE = re.compile(
    r"\+.*|(?:\d[ .-])?\(\+?\d+\).*|0\d[\d -]{7,}|0\d(?:\.\d\d){4}|1[ -]?[38]00[\d -]{6,}"
    r"|(?:\d[ .-])?\d{3}([ .]|- ?)\d{3}(?:[ .]|- ?)\d{4}|\d{2,4}-\d{3,4}-\d{3,4}|\d{3}-(?!\d\d[05]0)\d{4}"
    r"|[6-9]\d{3}[1-9][ -]\d{4}[1-9]|\d{3,5}-\d{6,8}"
)
_CODE = re.compile(
    r"(?:(?<![\w-])|(?<=[A-Z]-))([A-Za-z]{1,4})(?:[-‑–]?|(?<=[A-Z]) (?=0\d))(\d{1,8})([A-Za-z]?)(?!\w|[.,]\d)"
)
_NOT_CODES = frozenset(("rs", "inr", "usd", "eur", "gbp", "x", "to", "mid", "pre", "post", "year"))


def find_addresses(text: str) -> Iterator[Found]:
    for match in _LINK.finditer(text):
        key = re.sub(r"^(?:https?://)?(?:www\.)?", "", match[0].lower()).rstrip("/")
        yield Found(Contact("link", key), match.start(), match.end(), match[0])
    if "@" in text or "at]" in text.lower() or "at)" in text.lower():
        for match in _EMAIL.finditer(text):
            key = re.sub(_DOT, ".", re.sub(_AT, "@", match[0].lower()))
            yield Found(Contact("email", key), match.start(), match.end(), match[0])


def find_phones(text: str) -> Iterator[Found]:
    """By shape alone, since a document seldom says which country its numbers are in."""
    for match in _PHONE.finditer(text):
        number = re.sub("[–‑]", "-", match["number"])
        digits = re.sub(r"\D", "", number)
        unbroken = number == digits and len(digits) >= UNBROKEN_PHONE_DIGITS and not digits.endswith("0000")
        if len(digits) in PHONE_DIGITS and (unbroken or _PHONE_SHAPE.fullmatch(number)):
            is_fax = "fax" in text[max(match.start() - len("Fax no.: "), 0) : match.start()].lower()
            yield Found(Contact("phone", digits, is_fax), match.start(), match.end(), match[0])


def find_codes(text: str) -> Iterator[Found]:
    for match in _CODE.finditer(text):
        if match[1].lower() not in _NOT_CODES:
            yield Found(Code(f"{match[1]}{int(match[2])}{match[3]}".upper()), match.start(), match.end(), match[0])
