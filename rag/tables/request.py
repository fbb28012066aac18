"""What a question asks of a table: its terms, and the words among them that call for an operation."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from rag.documents import ColumnKind
from rag.question.ask import Ask
from rag.tables.match import Wording
from rag.tables.terms import Term, read_terms
from rag.text.values import Contact, DateSpan
from rag.text.words import stem, stems, word_set

CUES = {
    "sum": "total sum altogether combined",
    "average": "average mean avg midpoint",
    "max": "highest most largest biggest greatest longest top max maximum peak",
    "min": "lowest least smallest cheapest shortest fewest bottom min minimum",
    "difference": "difference gap change increase decrease rise grow grew",
    "more": "more less higher lower raise up down save",
    "percent": "% percent percentage proportion",
    "list": "list all every each per which",
    "now": "current currently now today latest",
    "next": "next upcoming",
    "contact": "contact reach call ring email phone handle",
}
_CUE_OF = {stem(word): cue for cue, words in CUES.items() for word in words.split()}
# A sentence encoder cannot stand in for this list: it finds "junior" as near to "senior" as any synonym.
_SAME = """pay salary wage earn make, annual annually yearly year yr annum, monthly month, weekly week, daily day,
    hourly hour hr, nightly night, max maximum top highest high peak, min minimum bottom lowest low start entry,
    phone telephone tel call ring number, hotel lodging accommodation, meal food, spouse wife husband partner,
    child kid, employee staff worker people, individual single, cost expense spend price, deadline cutoff due,
    approve approval authorize authorization, percent percentage, change increase decrease rise variance"""
SYNONYMS = {word: frozenset(group) for group in map(stems, _SAME.split(",")) for word in group}
SYNONYMS |= dict.fromkeys(("i", "my"), frozenset(map(stem, ("employee", "ee"))))  # As against the employer's share.
MEASURES = frozenset(map(stem, word_set("rate cost price pay salary earn make limit cap allowance claim")))
_FILLERS = "amount value figure number date name table year day across find respective regular standard individual"
_FILLERS += " scale range chart whole"
LIGHT = MEASURES | frozenset(map(stem, _FILLERS.split()))
"""Words that a question about almost any table may have, and that limit nothing when no label has them."""
PER_PERIOD = frozenset(map(stem, word_set("annual yearly monthly weekly biweekly fortnightly daily hourly")))
_PHONES, _EMAILS = stems("phone telephone call ring helpline hotline contact reach"), stems("email mail contact reach")
OF_A_CONTACT = frozenset((*_PHONES, *_EMAILS, *stems("number line address id details")))
VALUE_WEIGHT, LIGHT_WEIGHT = 1.5, 0.5


class Request:
    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self.terms = terms = _terms_of(ask)
        self.wording = Wording(terms, SYNONYMS)
        self.words = [term.word for term in terms]
        self.cues = {place: cue for place, term in enumerate(terms) if (cue := _CUE_OF.get(term.stem))}
        if self.says("much more", "much less", "much higher", "much lower"):
            self.cues = {place: "difference" if cue == "more" else cue for place, cue in self.cues.items()}
        self.light = {place for place, term in enumerate(terms) if is_light(term)}
        self.light |= {place for place, word in enumerate(self.words[:-1], 1) if word == "how"}
        times = Counter(term.stem for term in terms)
        self.dates = [place for place, term in enumerate(terms) if isinstance(term.value, DateSpan)]
        self.weights = [0.1 if term.is_stop else 1 / times[term.stem] for term in terms]
        for place, term in enumerate(terms):
            if term.value and place not in self.dates:
                self.weights[place] = VALUE_WEIGHT
            elif place in self.light:
                self.weights[place] *= LIGHT_WEIGHT

    def says(self, *phrases: str) -> bool:
        text = f" {' '.join(self.words)} "
        return any(f" {phrase} " in text for phrase in phrases)

    @cached_property
    def wants(self) -> ColumnKind | None:
        """The kind of column that would answer, where the question's form tells."""
        if "contact" in self.cues.values() or self.ask.wants in ("link", "email", "phone"):
            return "contact"
        return "date" if self.ask.wants == "time" else None

    @cached_property
    def contact_kinds(self) -> frozenset[str]:
        """The kinds that are asked for. None is in "the email policy" or "may I call in sick?"."""
        terms, wants = self.terms, self.ask.wants
        if given := frozenset(term.value.kind for term in terms if isinstance(term.value, Contact)):
            return given if self.says("whose", "who") else frozenset()
        if wants in ("email", "phone"):
            return frozenset([wants])
        kinds = {"phone": _PHONES, "email": _EMAILS}
        said = [t.stem for t in terms if t.stem in _PHONES + _EMAILS or not (t.is_stop or t.stem in OF_A_CONTACT)]
        opens = self.words[1:2] == ["for"] and terms[0].stem in OF_A_CONTACT
        is_asked = wants == "who" or self.says("do i contact", "do i reach")
        is_asked |= not wants and (opens or any(last in OF_A_CONTACT for last in said[-1:]))
        return frozenset([kind for kind in kinds if is_asked and set(said) & set(kinds[kind])] or ["phone"] * opens)


def is_light(term: Term) -> bool:
    return term.stem in LIGHT or term.stem in _CUE_OF


def _terms_of(ask: Ask) -> tuple[Term, ...]:
    """The terms, with "next month" or "before June" as one range of days. A plain date keeps its missing year."""
    terms = list(read_terms(ask.text))
    compares = any(_CUE_OF.get(term.stem) in ("difference", "more") for term in terms)
    days = [place for place, term in enumerate(terms) if isinstance(term.value, DateSpan)]
    if compares and len(days) == 1 and any(_CUE_OF.get(term.stem) == "now" for term in terms[days[0] :]):
        terms[days[0]] = replace(terms[days[0]], until=DateSpan.of(ask.today))
    for stretch in ask.periods.stretches:
        start, end = stretch.span
        inside = [term for term in terms if start <= term.start < end]
        others = [term.word for term in inside if not term.value]
        # "After the May 2030 rise" names an event, and "between 2029 and 2030" two things to compare.
        if others in ([], ["today"], ["after", "the"]) or (others == ["and"] and compares) or not inside:
            continue
        first, last = DateSpan.of(stretch.first), DateSpan.of(stretch.last)
        text = ask.text[start:end]
        whole = replace(inside[0], text=text, stem=text, end=end, is_stop=False, value=first, until=last, side="")
        terms = [whole if term is inside[0] else term for term in terms if term not in inside[1:]]
    return tuple(terms)
