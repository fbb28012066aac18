"""The words that owners explain on the home page, such as "mat = maternity"."""

from __future__ import annotations

from bot.conversation.actions import Action, button
from bot.conversation.desk import Exchange
from bot.conversation.messages import Entry, Home, HomeSection, Press
from rag.text.phrases import first_few, shortened

LONGEST = 3000
MOST_SHOWN = 8
ABOUT = "Words that people here use and the documents do not. One a line, such as: OOO = out of office"


async def section(exchange: Exchange) -> HomeSection:
    text = "; ".join(first_few(await _lines(exchange), MOST_SHOWN)) or ABOUT
    return HomeSection(title="Glossary", text=text, buttons=[button("Edit the glossary", Action.EDIT_GLOSSARY)])


async def edit(exchange: Exchange, press: Press) -> Home:
    exchange.require_owner("edit the glossary")
    return _form("\n".join(await _lines(exchange)))


async def save(exchange: Exchange, press: Press) -> Home | None:
    exchange.require_owner("edit the glossary")
    typed, meanings = press.entries.get("glossary", ""), {}
    for line in filter(str.strip, typed.splitlines()):
        word, _, meaning = (" ".join(part.split()) for part in line.partition("="))
        if not (word and meaning):
            return _form(typed, f"“{shortened(line, 60)}” needs a word, an equals sign and a meaning. ")
        meanings[word] = meaning
    if len("\n".join(map(" = ".join, meanings.items()))) > LONGEST:
        return _form(typed, f"That is over {LONGEST:,} characters. Put the rest in POLICYBOT_GLOSSARY. ")
    await exchange.desk.glossary.replace(exchange.reader.address.platform, meanings)
    return None


async def _lines(exchange: Exchange) -> list[str]:
    return list(map(" = ".join, await exchange.desk.glossary.words(exchange.reader.address.platform)))


def _form(text: str, fault: str = "") -> Home:
    entry = Entry(name="glossary", label="Glossary", text=text, longest=LONGEST, multiline=True, optional=True)
    buttons = [button("Save", Action.SAVE_GLOSSARY, style="primary"), button("Cancel", Action.CANCEL)]
    return Home(sections=[HomeSection(title="Glossary", text=fault + ABOUT, entries=[entry], buttons=buttons)])
