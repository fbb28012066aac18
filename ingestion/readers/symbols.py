"""Fonts whose letters are pictures. In Wingdings, "ü" is a tick and "û" a cross, and either may be an answer."""

from __future__ import annotations

import re
from functools import lru_cache

NAME = re.compile(r"wingdings ?-?[23]?|webdings|dingbats|marlett|monotype ?sorts", re.IGNORECASE)
_ZAPF = dict(zip(b"345678lnoqrs\xd5\xe4", "✓✓✗✗✗✗●■☐☐☐▲→➤", strict=True))
FONTS = {
    "wingdings": dict(zip(b"\xfb\xfc\xfd\xfex\xa8opqr\xa7\x9fln\xd8v\xe0\xe8\xa1", "✗✓☒☑☒☐☐☐☐☐▪•●■➢❖→→○", strict=True)),
    "wingdings2": dict(zip(b"OPQRSTU\xa3\x2a\x97\x98\x99", "✗✓☒☑☒☒☒☐☐•●○", strict=True)),
    "wingdings3": {},
    "webdings": dict(zip(b"arc", "✓✗☐", strict=True)),
    "marlett": dict(zip(b"abr", "✓✓✗", strict=True)),
    "dingbats": _ZAPF,
    "monotypesorts": _ZAPF,
}
SYMBOL = dict(zip(b"\xb3\xa3\xb1\xb4\xb8\xb7\xd6\xae\xb0\xb9", "≥≤±×÷•✓→°≠", strict=True))
ICONS = {
    "✓": {"tick", "ticked", "check", "checked", "checkmark", "yes", "✓", "✔", "✅"},
    "✗": {"cross", "crossed", "x", "xmark", "times", "no", "error", "✗", "✘", "❌"},
}
ICON_FILLERS = {"icon", "mark", "green", "red", "white", "heavy", "circle", "fill", "fa", "bi", "glyphicon", "emoticon"}
MAX_NAME_CHARS = 60


@lru_cache(maxsize=256)
def symbol_font(name: str) -> str:
    """The key in FONTS, or nothing for a font of letters."""
    found = NAME.search(name)
    return "".join(filter(str.isalnum, found[0].lower())) if found else ""


def symbol(character: str, font: str) -> str:
    """What a character of a symbol font shows, or nothing if it is only an ornament."""
    if "\u2190" <= character < "\u2c00" or character in "• ":
        return character
    return FONTS[font].get(ord(character) & 0xFF, "")


def as_shown(text: str, font_name: str) -> str:
    """Office keeps a symbol as the letter that has its code, or as that code in the private use area."""
    if font := symbol_font(font_name):
        return "".join(symbol(character, font) for character in text)
    if font_name.casefold() == "symbol":
        return "".join(
            SYMBOL.get(ord(it) & 0xFF, chr(ord(it) & 0xFF)) if it >= "\uf000" else SYMBOL.get(ord(it), it)
            for it in text
        )
    return text


def icon(name: str) -> str:
    """The tick or cross that a picture's label, file name or class names, if it names nothing else."""
    words = set(re.findall(r"[a-z]+|[✓✔✅✗✘❌]", name.lower()[:MAX_NAME_CHARS])) - ICON_FILLERS
    return next((mark for mark, names in ICONS.items() if words and words <= names), "")
