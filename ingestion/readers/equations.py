"""An Office equation on one line, as someone would type it: (pay × 12) / 52."""

from __future__ import annotations

from typing import Any

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
FORMS = {
    "f": ("{} / {}", "num", "den"),
    "sSup": ("{}^{}", "e", "sup"),
    "sSub": ("{}_{}", "e", "sub"),
    "sSubSup": ("{}_{}^{}", "e", "sub", "sup"),
    "rad": ("{}√{}", "deg", "e"),
}


def equation_text(element: Any) -> str:
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name == "del" or name.endswith("Pr"):
        return ""
    if name in FORMS:
        form, *parts = FORMS[name]
        text = form.format(*(_grouped(element.find(M + part)) for part in parts))
        return (
            f"({text})"
            if name == "f" and (element.getnext() is not None or element.getprevious() is not None)
            else text
        )
    inner = [equation_text(child) for child in element]
    if name == "d":
        return _sign(element, "begChr", "(") + ", ".join(filter(None, inner)) + _sign(element, "endChr", ")")
    if name == "nary":
        return " ".join([_sign(element, "chr", "∫"), *filter(None, inner)])
    return "".join(inner)


def _grouped(part: Any) -> str:
    text = "" if part is None else equation_text(part).strip()
    return f"({text})" if any(sign in text for sign in "+-−×*/÷·") else text


def _sign(element: Any, name: str, default: str) -> str:
    found = element.find(f"*/{M}{name}")
    return default if found is None else str(found.get(f"{M}val", ""))
