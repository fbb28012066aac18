"""A person's page about the library, as an App Home view."""

from __future__ import annotations

from bot.conversation.messages import Home, HomeItem, HomeSection
from bot.conversation.spans import Item
from bot.slack.api import Json
from bot.slack.elements import actions, bullets, context, field, paragraph, plain, rich_text, run
from bot.slack.text import clip, safe_url

MAX_BLOCKS = 100
MAX_HEADER = 150
MAX_TEXT = 1500


def render_home(home: Home, direct_chat: str) -> Json:
    """A press on the page names no channel, so the view carries the one in which to reply."""
    blocks = [block for section in home.sections for block in [{"type": "divider"}, *_section(section)]][1:]
    if len(blocks) > MAX_BLOCKS:
        blocks[MAX_BLOCKS - 1 :] = [context(plain("There is more than Slack can show here."))]
    return {"type": "home", "blocks": blocks, "private_metadata": direct_chat}


def _section(section: HomeSection) -> list[Json]:
    blocks: list[Json] = [{"type": "header", "text": plain(section.title, MAX_HEADER)}] if section.title else []
    if section.text:
        blocks.append(rich_text(paragraph(clip(section.text, MAX_TEXT))))
    if any(item.detail or item.link or item.buttons for item in section.items):
        blocks += [block for item in section.items for block in _item(item)]
    elif section.items:
        blocks.append(bullets([Item(clip(item.text, MAX_TEXT) or "…") for item in section.items]))
    return [*blocks, *map(field, section.entries), *actions(section.buttons)]


def _item(item: HomeItem) -> list[Json]:
    """At most two blocks, so that a full page fits: with buttons, the detail shares the name's block."""
    name = run(clip(item.text, MAX_TEXT) or "…", "bold")
    if url := safe_url(item.link):
        name |= {"type": "link", "url": url}
    line, below = [name], actions(item.buttons)
    if item.detail and below:
        line.append(run("\n" + clip(item.detail, MAX_TEXT)))
    elif item.detail:
        below.append(context(plain(item.detail, MAX_TEXT)))
    return [rich_text({"type": "rich_text_section", "elements": line}), *below]
