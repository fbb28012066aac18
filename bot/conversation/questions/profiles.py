"""A person's office, country and kind of employment: telling the bot, seeing them, and clearing them."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from bot.conversation.actions import Action, button
from bot.conversation.desk import Exchange
from bot.conversation.messages import Entry, Home, HomeSection, Press, Reply
from rag.answers import Profile

LONGEST_FACT = 60
LONGEST_TELLING = 200
LABELS = {"office": "Office", "country": "Country", "employment": "Kind of employment"}
NOTHING = "Tell me your office, country and kind of employment, and I will pick your calendar and rules."
USE = "I use this to pick your calendar and rules. In a channel I leave out your kind of employment."
CLEAR = button("Clear", Action.CLEAR_PROFILE)

_NAME = r"(?P<name>[^\W\d_][\w.'-]*(?: [\w.'-]+){0,3}?)"
_KINDS = r"(?:full|part)[ -]?time(?:r| employee)?|contractor|freelancer|intern|apprentice|temp|temporary|permanent"
_ME = re.compile(r"(?i)(?:(?:fyi|btw|hi|actually),? )?(?:i am|i'?m|i|my|set my|change my) ")
_CLAUSE = re.compile(r"(?i), (?:and )?| and |\. | (?=(?:based |located )?(?:in|at|from) )")
_LEAD = re.compile(r"(?i)(?:(?:i am|i'?m|i|my|now|currently|also|work|working|live|living|based|located)(?: |$))*")
_SAYINGS = [
    ("employment", re.compile(rf"(?i)(?:an? )?(?P<name>{_KINDS}|hourly|salaried)")),
    ("employment", re.compile(rf"(?i)(?:kind of )?employment(?: type)? (?:is|to) {_NAME}")),
    ("office", re.compile(rf"(?i)(?:office|site|location) (?:is|to) (?:in )?{_NAME}")),
    ("country", re.compile(rf"(?i)country (?:is|to) (?:the )?{_NAME}")),
    ("office", re.compile(rf"(?i)(?:in|at|from|out of) (?:the|our) {_NAME} (?:office|site|branch)")),
    ("place", re.compile(rf"(?i)(?:in|at|from|out of) (?:the )?{_NAME}")),
]
# "My office is freezing."
_STATE = re.compile(r"^(?:[a-z]+(?:ing|ed)|(?:too|very|so|not|a) .*|hot|cold|shut|open|empty|noisy)$")
_OF_A_CALENDAR = re.compile(r"(?i)\b(?:(?:public )?holidays?|calendar|(?:19|20)\d\d(?:[-/]\d\d(?:\d\d)?)?)\b")
_SHOW = re.compile(r"(?i)(?:(?:show|what is|what's) )?(?:my )?profile|what do you know about me")
_FORGET = re.compile(r"(?i)(?:forget|clear|delete|reset|remove) (?:me|(?:my )?profile|my (office|country|employment))")
_OTHER_NAMES = ("uk", "united kingdom", "england", "scotland", "wales", "us", "usa", "uae", "south korea")


def is_about_profile(text: str) -> bool:
    bare = _bare(text)
    return bool(_SHOW.fullmatch(bare) or _FORGET.fullmatch(bare) or facts_in(text))


def facts_in(text: str) -> dict[str, str]:
    """Only from a message that says nothing else: "I'm a contractor in the Dublin office"."""
    bare, facts = _bare(text), dict[str, str]()
    if "?" in text or not (start := _ME.match(bare)):
        return {}
    for clause in _CLAUSE.split(bare[start.end() :]):
        lead = _LEAD.match(clause)
        if not (rest := clause[lead.end() if lead else 0 :]):
            continue
        fact, name = next(((fact, m["name"]) for fact, saying in _SAYINGS if (m := saying.fullmatch(rest))), ("", ""))
        if fact == "place":
            # "I'm in trouble" names no office.
            is_office = re.search(r"(?i)\b(?:based|located)\b", bare) or (name.istitle() and " work " in bare)
            fact = "country" if name.casefold() in _countries() else "office" if is_office else ""
        elif fact == "office" and _STATE.search(name):
            fact = ""
        elif not fact and rest.istitle() and "office" in facts:  # "Austin, Texas".
            fact, name = (
                ("country", rest) if rest.casefold() in _countries() else ("office", f"{facts['office']}, {rest}")
            )
        if not fact:
            return {}
        facts[fact] = name.lower() if fact == "employment" else name if name != name.lower() else _capitalised(name)
    return facts


def fact_from(label: str) -> str:
    """A calendar's label, such as "Leeds Holidays 2031", names an office for other years too."""
    return " ".join(_OF_A_CALENDAR.sub(" ", label[:LONGEST_TELLING]).split()).strip(" -–:,")[:LONGEST_FACT]


async def talk_about(exchange: Exchange, text: str) -> None:
    """Always in private, as the reply repeats what is known."""
    profiles, person = exchange.desk.profiles, exchange.reader.person_key
    opening = "This is what I know of you."
    if forget := _FORGET.fullmatch(_bare(text)):
        await profiles.update(person, dict.fromkeys([forget[1].lower()] if forget[1] else LABELS, ""))
        opening = "I have forgotten that."
    elif facts := facts_in(text):
        await profiles.update(person, {fact: name[:LONGEST_FACT] for fact, name in facts.items()})
        opening = "Noted."
    lines = _lines(await profiles.get(person))
    reply = Reply(text=opening, details=lines, small_print=[USE], buttons=[CLEAR])
    empty = Reply(text=opening if forget else f"I know nothing of you yet. {NOTHING}")
    await (await exchange.in_private()).reply(reply if lines else empty)


async def section(exchange: Exchange) -> HomeSection:
    lines = _lines(await exchange.desk.profiles.get(exchange.reader.person_key))
    edit = button("Edit my details", Action.EDIT_PROFILE)
    text = "\n".join([*lines, USE]) if lines else NOTHING
    return HomeSection(title="About you", text=text, buttons=[edit, CLEAR] if lines else [edit])


async def edit(exchange: Exchange, press: Press) -> Home:
    known = (await exchange.desk.profiles.get(exchange.reader.person_key)).model_dump()
    entries = [
        Entry(name=fact, label=label, text=known[fact], longest=LONGEST_FACT, optional=True)
        for fact, label in LABELS.items()
    ]
    buttons = [button("Save", Action.SAVE_PROFILE, style="primary"), button("Cancel", Action.CANCEL)]
    return Home(sections=[HomeSection(title="About you", text=USE, entries=entries, buttons=buttons)])


async def save(exchange: Exchange, press: Press) -> None:
    """Clearing is saving a form with nothing in it."""
    typed = press.entries if press.action == Action.SAVE_PROFILE else {}
    facts = {fact: " ".join(typed.get(fact, "").split())[:LONGEST_FACT] for fact in LABELS}
    await exchange.desk.profiles.update(exchange.reader.person_key, facts)
    await exchange.settle(press, Reply(text="I have forgotten your details."))


def _lines(profile: Profile) -> list[str]:
    return [f"{LABELS[fact]}: {name}" for fact, name in profile.model_dump().items() if name]


def _bare(text: str) -> str:
    return " ".join(text.replace("’", "'").split()).rstrip("?!. ") if len(text) <= LONGEST_TELLING else ""


def _capitalised(name: str) -> str:
    return name.upper() if name in ("uk", "us", "usa", "uae") else name.title()


@cache
def _countries() -> frozenset[str]:
    table = files("tzdata").joinpath("zoneinfo", "iso3166.tab").read_text("utf-8")
    names = (line.partition("\t")[2].partition(" (")[0] for line in table.splitlines() if not line.startswith("#"))
    return frozenset({name.casefold() for name in names} | set(_OTHER_NAMES))
