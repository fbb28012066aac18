"""Changes an HTML tree to what a browser would show a person: hidden parts go, and boxes and icons become text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from ingestion.readers.symbols import as_shown, icon
from ingestion.structure.status import stamped_status
from ingestion.structure.ticks import TICKED, UNTICKED

UNSEEN = {
    "head",
    "script",
    "style",
    "template",
    "noscript",
    "nav",
    "del",
    "s",
    "strike",
    "title",
    "datalist",
    "comment",
}
UNSEEN_ROLES = {"navigation", "doc-toc", "search"}
UNSEEN_CLASSES = {
    "toc",
    "table-of-contents",
    "table_of_contents",
    "toc-macro",
    "headerlink",
    "msocommentreference",
    "breadcrumbs",
    "breadcrumb-section",
}
COMMENT_ID = re.compile(r"cmnt(?:_ref)?\d+|_?msocom_\d+")
OPENS_ON_A_CLICK = re.compile(r"tab|accordion|collaps|panel|toggle|answer|expand|faq", re.IGNORECASE)
SELECTOR = re.compile(r"[a-z0-9]{0,12}(?:[.#][\w-]{1,80})?")
PROPERTIES = {"display", "visibility", "text-decoration", "font-weight", "font-family", "background", "mso-element"}
MIN_CONTENTS_ENTRIES = 3
MAX_ICON_CHARS = 60

Look = dict[str, str]


def show(root: HtmlElement) -> str:
    """Returns the status that a watermark gives. Bold becomes `<b>`, and a fill the attribute `bgcolor`."""
    rules, status = _rules(root), ""
    gone = []
    for element in list(root.iter()):
        names = [*element.get("class", "").split(), element.get("id", "")]
        look = _look(element, rules)
        if any("watermark" in name.lower() for name in names) and len(element.text_content()) <= MAX_ICON_CHARS:
            status = status or stamped_status(element.text_content())
            gone.append(element)
        elif COMMENT_ID.fullmatch(element.get("id", "")):
            gone.append(_comment_around(element))
        elif _is_unseen(element, names, look):
            gone.append(element)
        else:
            _spell_out(element, names, look)
    for element in dict.fromkeys(gone):
        if element.getparent() is not None and element.tag != "body":
            element.drop_tree()
    return status


def _rules(root: HtmlElement) -> dict[str, Look]:
    """The style sheet's rules for one tag, class or id. That is how Word and Google Docs export their formatting."""
    rules: dict[str, Look] = {}
    for sheet in root.iter("style"):
        for selectors, declarations in _outermost_rules(sheet.text or "") if sheet.get("media") != "print" else ():
            for selector in map(str.strip, selectors.split(",")):
                if selector and SELECTOR.fullmatch(selector):
                    rules.setdefault(selector, {}).update(_declared(declarations))
    return rules


def _outermost_rules(sheet: str) -> Iterator[tuple[str, str]]:
    depth, selectors = 0, ""
    pieces = re.split("([{}])", sheet.replace("<!--", "").replace("-->", ""))
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            selectors, depth = text.rpartition("*/")[2].rpartition(";")[2] if not depth else "", depth + 1
        else:
            yield selectors, text
            selectors, depth = "", max(depth - 1, 0)


def _declared(declarations: str) -> Look:
    pairs = (declaration.lower().partition(":") for declaration in declarations.split(";"))
    named = ((name.strip().removesuffix("-line").removesuffix("-color"), value) for name, _, value in pairs)
    return {name: value.replace("!important", "").strip() for name, value in named if name in PROPERTIES}


def _look(element: HtmlElement, rules: dict[str, Look]) -> Look:
    look: Look = {}
    if rules:
        own = ["", *(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id')}"]
        for selector in own:
            look |= rules.get(selector, {}) | rules.get(f"{element.tag}{selector}", {})
        if look.get("display") == "none" and (len(own) < 3 or OPENS_ON_A_CLICK.search(" ".join(own))):
            del look["display"]
    return look | _declared(style) if (style := element.get("style")) else look


def _comment_around(anchor: HtmlElement) -> HtmlElement:
    """A reviewer's comment is exported as a mark in the text, and a box at the end that begins with a link back."""
    if "ref" in anchor.get("id", ""):
        return anchor
    paragraph = next(anchor.iterancestors("p"), anchor)
    box = paragraph.getparent()
    return box if box.tag == "div" and box[0] is paragraph else paragraph


def _is_unseen(element: HtmlElement, names: list[str], look: Look) -> bool:
    # Notion strikes out what has been ticked.
    is_struck = "line-through" in look.get("text-decoration", "") and not any("checked" in name for name in names)
    return (
        element.tag in UNSEEN
        or is_struck
        or element.get("hidden") not in (None, "until-found")
        or element.get("role") in UNSEEN_ROLES
        or look.get("display") == "none"
        or look.get("visibility") == "hidden"
        or look.get("mso-element", "").startswith("comment")
        or any(name.lower() in UNSEEN_CLASSES for name in names)
        or (element.tag in ("ul", "ol") and _is_contents(element))
    )


def _is_contents(listing: HtmlElement) -> bool:
    """Whether it is nothing but links to places on this page."""
    links = [link for link in listing.iter("a") if link.get("href", "").startswith("#")]
    if len(links) < MIN_CONTENTS_ENTRIES:
        return False
    return sum(len("".join(link.text_content().split())) for link in links) == len(
        "".join(listing.text_content().split())
    )


def _spell_out(element: HtmlElement, names: list[str], look: Look) -> None:
    tag = element.tag
    if (box := _box(element, names)) is not None:
        element.text = f"{TICKED if box else UNTICKED} {element.text or ''}"
    elif tag == "input" and element.get("type", "text") in ("text", "number", "date", "email", "tel", "url"):
        element.text = element.get("value", "")
    elif tag == "select":
        chosen = [option.text_content() for option in element.iter("option") if option.get("selected") is not None]
        element[:], element.text = [], ", ".join(chosen)
    elif tag in ("img", "svg") or (tag in ("i", "span") and not len(element) and not (element.text or "").strip()):
        element.text, element[:] = _icon_text(element, names) or (element.text if tag != "svg" else ""), []
    elif element.text and (font := element.get("face") or look.get("font-family")):
        element.text = as_shown(element.text, font)
    if fill := look.get("background") or element.get("data-highlight-colour"):
        element.set("bgcolor", fill)
    if weight := look.get("font-weight"):
        element.set("data-bold", "yes" if weight.startswith(("bold", "6", "7", "8", "9")) else "no")


def _box(element: HtmlElement, names: list[str]) -> bool | None:
    """Whether a check box is ticked, as forms, Notion and Confluence write one. None for anything else."""
    if element.tag == "input" and element.get("type", "").lower() in ("checkbox", "radio"):
        return element.get("checked") is not None
    if element.get("role") in ("checkbox", "radio", "switch"):
        return bool(element.get("aria-checked") == "true")
    if "checkbox-on" in names or "checkbox-off" in names:
        element.tag = "span"
        return "checkbox-on" in names
    if element.tag == "li" and "inline-task-list" in element.getparent().get("class", ""):
        return "checked" in names
    return None


def _icon_text(element: HtmlElement, names: list[str]) -> str:
    """A tick or a cross anywhere. Any other picture's label only in a cell or a link, where it stands for words."""
    label = element.get("alt") or element.get("aria-label") or element.get("title") or element.findtext("title") or ""
    source = element.get("src", "")[-MAX_ICON_CHARS:].rpartition("/")[2].partition(".")[0]
    holder = next(element.iterancestors("td", "th", "a"), None)
    stands_alone = holder is not None and not holder.text_content().strip()
    is_in_a_cell = stands_alone and next(element.iterancestors("td", "th"), None) is not None
    if mark := max(map(icon, [label, source, *names] if is_in_a_cell else [label])):
        return f" {mark} "
    return f" {label} " if stands_alone and len(label) <= MAX_ICON_CHARS else ""
