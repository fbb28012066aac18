"""What a button does. Posted messages keep these names for ever, so none may change."""

from __future__ import annotations

from enum import StrEnum
from hashlib import sha256
from typing import Literal

from bot.conversation import messages
from bot.conversation.messages import Button

SEPARATOR = "."


class Action(StrEnum):
    CHOOSE = "choose"
    SHOW_SOURCE = "show_source"
    HELPFUL = messages.HELPFUL
    UNHELPFUL = messages.UNHELPFUL
    ASK_PERSON = "ask_person"
    SEND_TO_OWNERS = "send_to_owners"
    VERIFY = "verify"
    VERIFY_FOR_ALL = "verify_for_all"
    UNVERIFY = "unverify"
    APPROVE = "approve"
    REJECT = "reject"
    REPLACE = "replace"
    KEEP_BOTH = "keep_both"
    PUBLISH = "publish"
    UNPUBLISH = "unpublish"
    ROLL_BACK = "roll_back"
    REMOVE = "remove"
    CORRECTIONS_ON = "corrections_on"
    CORRECTIONS_OFF = "corrections_off"
    WHY_UNHELPFUL = "why_unhelpful"
    SEARCH_DOCUMENTS = "search_documents"
    WRITE_TO_OWNERS = "write_to_owners"
    WRITE_ANSWER = "write_answer"
    EDIT_ANSWER = "edit_answer"
    SAVE_ANSWER = "save_answer"
    LIST_ANSWERS = "list_answers"
    EDIT_GLOSSARY = "edit_glossary"
    SAVE_GLOSSARY = "save_glossary"
    EDIT_PROFILE = "edit_profile"
    SAVE_PROFILE = "save_profile"
    CLEAR_PROFILE = "clear_profile"
    REMOVE_NEW = "remove_new"
    REVIEWED = "reviewed"
    CONFIRM_REMOVALS = "confirm_removals"
    CANCEL = "cancel"


def button(label: str, action: Action, *ids: str, style: Literal["plain", "primary", "danger"] = "plain") -> Button:
    return Button(label=label, action=action.value, value=SEPARATOR.join(ids) or "-", style=style)


def two_ids(value: str) -> tuple[str, str]:
    first, _, second = value.partition(SEPARATOR)
    return first, second


def opaque_id(*parts: str) -> str:
    """The same for the same parts, so that a job which is run again makes the same records and replies."""
    return sha256("\n".join(parts).encode()).hexdigest()[:32]
