"""What a message is, judged by its words: a greeting, thanks, an order about documents, or a question."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Verb = Literal["history", "roll_back", "remove", "review", "reviewed", "assign"]

# No command is longer, and this much tells whether a message asks something.
LONGEST_READ = 1000
_HELLO = r"(?:hi|hiya|hello|hey|howdy|yo|greetings|good (?:morning|afternoon|evening|day))(?: (?:there|bot|policybot))?"
_HELP = re.compile(
    rf"(?:{_HELLO})? ?(?:help(?: me)?|start|who are you|what are you|how do (?:you work|i use (?:you|this))"
    r"|what can (?:you (?:do|help (?:me )?with)|i ask(?: you)?)|what do you (?:do|know))?"
)
_THANKS = re.compile(
    r"(?:(?:ok|okay|great|cool|perfect|nice|good|brilliant|got it|understood|cheers|thanks|thank you|thx|ty|many"
    r"|a lot|so much|very much|that helps|that's helpful|bye|goodbye)\b ?){1,12}"
)
_DOCUMENTS = r"(?:documents|docs|files|policies)"
_LIST = re.compile(
    rf"list|(?:(?:list|show)(?: me)? )?(?:all )?(?:the |your |my )?{_DOCUMENTS}"
    rf"|(?:what|which) {_DOCUMENTS} (?:do you (?:have|know)|can (?:you|i) (?:see|use))"
)
_CORRECTIONS = re.compile(r"(?:turn )?(?:corrections (on|off)|(on|off) corrections)")
_ORDERS: dict[Verb, re.Pattern[str]] = {
    "history": re.compile(r"(?i)(?:(?:show )?(?:history|versions)(?: of| for)?|what(?:'s| has)? changed in)\b(.*)"),
    "roll_back": re.compile(r"(?i)(?:roll[ -]?back|revert|restore)\b(.*)"),
    "remove": re.compile(r"(?i)(?:remove|delete|forget)\b(.*)"),
    "review": re.compile(r"(?i)review\b(.*)"),
    "reviewed": re.compile(r"(?i)(?:i (?:have )?)?reviewed\b(.*)"),
    "assign": re.compile(r"(?i)assign\b(.*)"),
}
_BEFORE_ARGUMENT: dict[Verb, tuple[str, ...]] = {"review": (" by ", " on "), "assign": (" to ",)}
_HOME = re.compile(r"(?:(?:show|open) )?(?:my |the )?(?:home(?: page| tab)?|dashboard|settings)")
_POINTS_UP = re.compile(
    r"(?:(?:can|could) you )?(?:(?:answer|see|help with|look at) )?(?:this|that|(?:the )?above)(?: one| question)?"
)
_ARROWS = ("^", "↑", "⬆", "☝", "👆", ":point_up", ":arrow_up")
_TO_VERSION = re.compile(r"(?i) to (?:version |v)?(\d{1,4})$")
_FILE_NAME = re.compile(r"(?i)\S\.(?:pdf|docx?|pptx?|xlsx?|[ct]sv|md|txt|html?|png|jpe?g|tiff?)$")
_ASKS = re.compile(
    r"(?i)(?:^|[.!,:] |\n)(?:(?:and|but|also|so) )?(?:what(?:'?s)?|when|where|which|who|why|how|tell me|show me|list"
    r"|(?:is|are|am|do|does|can|could|may|must|should|will) (?:i|we|it|there|the|my|that|they))\b"
)
_TO_PEOPLE = re.compile(r"(?i)\b(?:you|your|yours|u|anyone|anybody|everyone|guys|folks|shall we|let's|lol|haha)\b")
_POLITE_REQUEST = re.compile(r"(?i)\b(?:(?:can|could|would) you (?:please )?(?:tell|show|list|give|explain)|thank you)")
_FILE_REQUEST = re.compile(
    r"(?i)\b(?:add|index|ingest|upload|learn|read|store|save|use|take)\b[\w ]{0,12}\b(?:this|these|it|them|attached)\b"
    r"[\w ]{0,30}\W*$"
)


@dataclass(frozen=True)
class Order:
    verb: Verb
    name: str
    version: int | None = None
    argument: str = ""
    """The date of a review, or whom a document is assigned to."""

    @property
    def is_certain(self) -> bool:
        """It cannot be a question such as "remove a dependant from my plan"."""
        return (not self.name and self.verb != "review") or bool(_FILE_NAME.search(self.name))


def wants_help(text: str) -> bool:
    return bool(_HELP.fullmatch(_bare(text)))


def is_thanks(text: str) -> bool:
    return bool(_THANKS.fullmatch(_bare(text)))


def wants_list(text: str) -> bool:
    return bool(_LIST.fullmatch(_bare(text)))


def wants_home(text: str) -> bool:
    return bool(_HOME.fullmatch(_bare(text)))


def points_up(text: str) -> bool:
    """It asks for an answer to what someone else wrote: "^", "can you answer this?"."""
    bare = _bare(text)
    return bool(_POINTS_UP.fullmatch(bare)) or (not bare and any(arrow in text for arrow in _ARROWS))


def is_command(text: str) -> bool:
    """It is complete as it stands, and no part of a question."""
    fixed = (wants_help, is_thanks, wants_list, wants_home, points_up)
    order = order_in(text)
    return any(test(text) for test in fixed) or corrections_switch(text) is not None or bool(order and order.is_certain)


def is_worded_as_question(text: str) -> bool:
    return bool(_ASKS.search(text.strip()))


def adds_to_a_question(text: str) -> bool:
    return bool(re.match(r"(?:and|but|or|for|in|at|if|as|with|during|because|i mean)\b", _bare(text)))


def corrections_switch(text: str) -> bool | None:
    match = _CORRECTIONS.fullmatch(_bare(text))
    return None if match is None else "on" in match.groups()


def order_in(text: str) -> Order | None:
    text = " ".join(text.replace("’", "'").split()).rstrip("?!. ")
    for verb, pattern in _ORDERS.items():
        if match := pattern.fullmatch(text.removeprefix("please ").removeprefix("Please ")):
            number = _TO_VERSION.search(match[1]) if verb == "roll_back" else None
            name = match[1][: number.start()] if number else match[1]
            argument = ""
            if joint := max(_BEFORE_ARGUMENT.get(verb, ()), key=name.rfind, default=None):
                name, _, argument = name.rpartition(joint) if joint in name else (name, "", "")
            return Order(verb, name.strip(" :\"“”'`*"), int(number[1]) if number else None, argument)
    return None


def is_question(text: str) -> bool:
    return bool(_bare(text)) and ("?" in text or bool(_ASKS.search(text.strip())))


def carries_on(text: str) -> bool:
    """A follow-up without its question mark: "and for 2027", "same for interns"."""
    return bool(re.match(r"(?:and|same) (?:for|in|at|if|with)\b", _bare(text)))


def asks_beside_file(text: str) -> bool:
    """A note that comes with a file is often just "here is the new one", or "can you add this?"."""
    only_hands_over = _FILE_REQUEST.search(text) and re.match(r"(?i)\W*(?:please )?(?:can|could|would|will) you", text)
    return is_question(text) and not only_hands_over


def is_for_people(text: str) -> bool:
    """It speaks to colleagues: "are you taking that day?", "has anyone tried?"."""
    return bool(_TO_PEOPLE.search(_POLITE_REQUEST.sub("", text)))


def _bare(text: str) -> str:
    """Lower-case words, without punctuation, emoji or "please"."""
    text = text[:LONGEST_READ]
    words = re.findall(r"[^\W_]+(?:'[a-z]+)?", re.sub(r":[\w+-]{1,60}:", " ", text.casefold().replace("’", "'")))
    return " ".join(word for word in words if word != "please")
