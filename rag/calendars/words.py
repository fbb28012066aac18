"""The English of holidays, for documents and questions alike."""

from __future__ import annotations

import re

HOLIDAY = re.compile(
    r"\b(?:holidays?|hols|closed|closures?|closing|shut(?:down)?s?|festivals?|observances?|days? off|off days"
    r"|non-?working days?)\b",
    re.IGNORECASE,
)
OPTIONAL = re.compile(r"\b(?:optional|restricted|float(?:ing|ers?)|discretionary|elective|flexi(?:ble)?|RH)\b", re.I)
MANDATORY = re.compile(r"\b(?:mandatory|fixed|compulsory|gazetted|obligatory|GH)\b", re.IGNORECASE)
GENERIC = frozenset(
    """
    a about across after all along also am an and annual any are as at be been before between both but by calendar
    can celebrated closed closing closure closures come coming company compulsory could count date dates day days
    designated did discretionary do does during each elective employee employees every excluding fall falling falls
    federal festival festivals fixed flexi flexible floater floaters floating for from full gazetted general get give
    got had has have here hey hi holiday holidays hols how i if im in inc incl include included including inclusive is
    it just know land lands left legal list listed long mandatory many me month my name national need next no not
    number obligatory observance observances observe observed of off office offices official on one ones only open
    optional or our paid people please pls public quarter recognised recognized remaining rest restricted s schedule
    see show shut site staff stat statutory still t table team tell thanks that the their them there these they
    this those through thru till to total under until up upcoming us want was we week weekday weekdays weekend weekends
    were what whats when whens which whole will with within work workers working would year you bank campus branch
    choose city college county department firm leave pick school take taking university vacation
    """.split()  # noqa: SIM905
)
"""Words that say nothing of whose calendar is meant."""


def words_of(text: str) -> list[str]:
    """As written, without possessive endings."""
    return re.findall(r"[^\W\d_]+", re.sub(r"['’]s\b", "", text))


def telling_words(text: str) -> set[str]:
    """In lower case. "IT" and "US" tell something, though "it" and "us" do not."""
    return {
        word.lower() for word in words_of(text) if len(word) > 1 and (word.lower() not in GENERIC or _acronym(word))
    }


def _acronym(word: str) -> bool:
    return word in ("IT", "US")


def says_optional(text: str) -> bool | None:
    """None where the text names neither kind of holiday, or both."""
    optional, mandatory = bool(OPTIONAL.search(text)), bool(MANDATORY.search(text))
    return optional if optional != mandatory else None
