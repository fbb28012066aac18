"""Between plain text and Slack's markup."""

from __future__ import annotations

import re
from urllib.parse import quote

MAX_URL = 1000
WORD_JOINER = "\u2060"
_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_TOKEN_START = re.compile(r"<(?=[!@#]|[a-zA-Z]+:)")
# mrkdwn has no way to escape its markers, so a link's label gets their look-alikes.
_LOOK_ALIKES = str.maketrans({"*": "∗", "~": "∼", "`": "ˋ", "|": "∣", "\n": " "})


def escape(text: str) -> str:
    """For a message's `text` and for mrkdwn, where angle brackets make mentions and links."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def inert(text: str) -> str:
    """For the fields that Slack shows as they are, entities too. In case one is parsed, break its tokens unseen."""
    return _TOKEN_START.sub("<" + WORD_JOINER, text)


def safe_url(url: str | None) -> str | None:
    if not url or not url.startswith(("https://", "http://")):
        return None
    quoted = quote(url, safe="%/:?#=&@+,;!$'()")
    return quoted if len(quoted) <= MAX_URL else None


def link(url: str, label: str) -> str:
    return f"<{url}|{escape(label.translate(_LOOK_ALIKES))}>"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def mentioned(markup: str) -> set[str]:
    """The ids of the people that a message names, and its broadcasts and groups with their `!`."""
    targets = (token[1] for token in _TOKEN.finditer(markup))
    return {target.removeprefix("@") for target in targets if target[:1] in ("@", "!") and target[:5] != "!date"}


def typed_text(markup: str, bot_user_id: str) -> str:
    """What a person typed, without the bot's own mention."""
    first, *others = re.split(rf"<@{re.escape(bot_user_id)}(?:\|[^<>]*)?>[:,]?", markup)
    text = _TOKEN.sub(_typed_token, " ".join(filter(None, (part.strip(" \t") for part in (first, *others)))))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _typed_token(token: re.Match[str]) -> str:
    target, label = token[1], token[2]
    if target.startswith("@"):
        return f"@{label or 'someone'}"
    if target.startswith("#"):
        return f"#{label or 'channel'}"
    if target.startswith("!"):
        return label or f"@{target[1:]}"
    if not label:
        return target.removeprefix("mailto:")
    # Slack makes links of addresses, phone numbers and file names such as handbook.md.
    return label if target.endswith(label) or target.startswith("tel:") else f"{label} ({target})"
