"""Slack's published limits on a message, and what a reader would see of one. Shares no code with the product."""

import html
import math
import re
import time
from collections import defaultdict, deque

LIVE_TOKEN = re.compile(r"<(?:!|@[UW]|#C)[^>]*>")
LINK = re.compile(r"<([a-z]+:[^|>]*)(?:\|([^>]*))?>")
BLOCK_TYPES = {"section", "header", "context", "actions", "divider", "image", "rich_text", "table", "input"}
# Calls a minute, by the stricter of Slack's pages and its Java SDK's table.
A_MINUTE = {
    **dict.fromkeys(("users.conversations", "reactions.remove"), 20),
    **dict.fromkeys(("conversations.info", "conversations.history", "conversations.replies", "conversations.open"), 50),
    **dict.fromkeys(("chat.update", "reactions.add", "canvases.getContent"), 50),
    **dict.fromkeys(("users.info", "conversations.members", "files.info", "chat.postEphemeral", "views.publish"), 100),
}
# In one channel: one a second, and a short burst.
POSTS, POST_SECONDS = 3, 3.0


class RateLimits:
    """`speed` makes a minute so many times shorter."""

    def __init__(self, speed=1):
        self._speed, self._calls = speed, defaultdict(deque)

    def wait(self, method, channel):
        """The seconds until this call would be allowed, or 0 if it is, and then it counts."""
        if method == "chat.postMessage":
            calls, most, seconds = self._calls[method, channel], POSTS, POST_SECONDS / self._speed
        elif method in A_MINUTE:
            calls, most, seconds = self._calls[method], A_MINUTE[method], 60 / self._speed
        else:
            return 0
        now = time.monotonic()
        while calls and calls[0] <= now - seconds:
            calls.popleft()
        if len(calls) >= most:
            return math.ceil(calls[0] + seconds - now)
        calls.append(now)
        return 0


class Rejected(Exception):
    """Its argument is the error code that Slack gives."""


def nodes(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from nodes(item)


def texts(value):
    return [node["text"] for node in nodes(value) if isinstance(node.get("text"), str)]


def require(condition, error="invalid_blocks"):
    if not condition:
        raise Rejected(error)


def check_blocks(blocks, *, view=False):
    require(len(blocks) <= (100 if view else 50))
    require(all(texts(blocks)))
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    require(len(ids) == len(set(ids)) and all(len(block_id) <= 255 for block_id in ids))
    require(sum(block["type"] == "table" for block in blocks) <= 1, "only_one_table_allowed")
    require(view or sum(map(len, texts(blocks))) <= 13_200, "msg_blocks_too_long")
    for block in blocks:
        check_block(block)
    for button in buttons(blocks):
        require(len(button["text"]["text"]) <= 75 and button["text"]["type"] == "plain_text")
        require(0 < len(button.get("value", "-")) <= 2000 and len(button["action_id"]) <= 255)
        require(button.get("style", "primary") in ("primary", "danger"))


def check_block(block):
    kind = block["type"]
    require(kind in BLOCK_TYPES)
    if kind in ("section", "context"):
        require(all(len(text) <= 3000 for text in texts(block)))
    if kind == "header":
        require(len(block["text"]["text"]) <= 150 and block["text"]["type"] == "plain_text")
    if kind == "context":
        require(1 <= len(block["elements"]) <= 10)
    if kind == "actions":
        ids = {element["action_id"] for element in block["elements"]}
        require(1 <= len(block["elements"]) == len(ids) <= 25)
    if kind == "rich_text":
        require(all(node["elements"] for node in nodes(block) if "elements" in node))
    if kind == "input":
        box = block["element"]
        require(block["label"]["type"] == "plain_text" and box["type"] == "plain_text_input")
        require(len(box.get("initial_value", "")) <= box.get("max_length", 3000) <= 3000)
    if kind == "image":
        require(0 < len(block["alt_text"]) <= 2000)
    if kind == "table":
        widths = {len(row) for row in block["rows"]}
        require(1 <= len(block["rows"]) <= 100 and len(widths) == 1 and 1 <= widths.pop() <= 20)
        require(sum(map(len, texts(block))) <= 10_000)


def buttons(blocks):
    return [node for node in nodes(blocks) if node.get("type") == "button"]


def markup(text, blocks):
    """The strings in which Slack acts on angle brackets."""
    return [text, *(node["text"] for node in nodes(blocks) if node.get("type") == "mrkdwn")]


def notifications(text, blocks):
    """Whom a message would notify."""
    found = [token for source in markup(text, blocks) for token in LIVE_TOKEN.findall(source)]
    for node in nodes(blocks):
        if node.get("type") in ("broadcast", "user", "usergroup"):
            found.append(str(node))
        if node.get("type") == "mrkdwn" and not node.get("verbatim"):
            found += re.findall(r"@(?:channel|here|everyone)\b", node["text"])
    return found


def links(text, blocks):
    found = [match[1] for source in markup(text, blocks) for match in LINK.finditer(source)]
    return {*map(html.unescape, found), *(node["url"] for node in nodes(blocks) if node.get("type") == "link")}


def shown(value):
    """The text that a reader sees, without the buttons."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(shown, value)))
    kind = value.get("type")
    if kind == "mrkdwn":
        return html.unescape(LINK.sub(lambda link: link[2] or link[1], value["text"]))
    if kind in ("plain_text", "raw_text", "text", "link"):
        return value["text"].replace("\u2060", "")
    if kind == "table":
        return "\n".join(" | ".join(row) for row in grid(value))
    if kind in ("rich_text_section", "rich_text_quote", "context"):
        return (" " if kind == "context" else "").join(map(shown, value["elements"]))
    if kind == "input":
        return f"{shown(value['label'])}: {value['element'].get('initial_value', '')}"
    if kind == "button":
        return ""
    return shown(value["text"] if "text" in value else value.get("elements", []))


def grid(table):
    return [[shown(cell).strip() for cell in row] for row in table["rows"]]
