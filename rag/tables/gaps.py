"""What a question names and a table lacks: a grade, a date, a person. The nearest cell is never given in its place."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from rag.retrieval.thesaurus import everyday
from rag.tables.binding import SCOPE_CREDIT
from rag.tables.candidates import Search
from rag.tables.english import HONORIFICS, Cue
from rag.tables.labels import Label
from rag.tables.matcher import merge
from rag.tables.matching import EXACT, aims_at
from rag.tables.plans import Refused
from rag.tables.sheets import Fact
from rag.tables.terms import Term
from rag.tables.wording import join
from rag.text.values import Code, Contact, DateSpan, find_values

MOST_RIVALS = 24
FIRM_CREDIT = 0.4

_FOR = re.compile(r"\bfor (?:an? |the )?$", re.IGNORECASE)
_CONTACT = re.compile(r"\b(?:e-?mail|fax|(?:tele)?phone)\b", re.IGNORECASE)


class NotCovered(Refused):
    def __init__(self, asked: str, fact: Fact, term: Term | None = None, rivals: Sequence[Label] = ()) -> None:
        super().__init__(f"The table has nothing for {asked}.")
        self.asked, self.fact, self.term, self.rivals = asked, fact, term, rivals


def check_values(facts: Sequence[Fact], inputs: Collection[int], search: Search) -> None:
    """Every code, number and date of the question binds to a label, if the table has an axis for it."""
    for index in search.query.asked:
        if search.query.terms[index].value and index not in inputs and not any(_binds(index, f, search) for f in facts):
            _check_unbound(index, facts[0], search)

    for index in search.query.letters:
        _check_letter(index, facts, search)


def _check_letter(index: int, facts: Sequence[Fact], search: Search) -> None:
    """Steps and bands may be lettered."""
    query, term = search.query, search.query.terms[index]
    if not (term.anchor and term.weight and index in query.asked) or any(_binds(index, fact, search) for fact in facts):
        return
    rivals = [
        label
        for label in facts[0].sheet.axis_labels
        if any(
            len(other.text) == 1 and other.key and term.anchor in (other.anchor, *label.heading_words)
            for other in label.terms
        )
    ]
    if rivals:
        raise NotCovered(query.text[query.terms[index - 1].start : term.end], facts[0], rivals=rivals)


def _binds(index: int, fact: Fact, search: Search) -> bool:
    binding = search.bindings[fact.sheet]
    return any(index in binding.hits(label) for label in (*fact.sheet.labels_of(fact.row), *binding.placing(fact)))


def _check_unbound(index: int, fact: Fact, search: Search) -> None:
    query, binding = search.query, search.bindings[fact.sheet]
    term = query.terms[index]
    elsewhere = any(index in match.hits for match in binding.matches.values())
    labels = [*binding.placing(fact), *(() if elsewhere else fact.sheet.axis_labels)]
    if term.kind == "season":
        # "31 December" over every column says when the year ends, and rules out no month.
        year_end = {span for label in fact.sheet.axis_labels for span in label.dates if not span.year}
        labels = [label for label in labels if len(year_end) != 1 or set(label.dates) != year_end]
    rivals = [label for label in labels if aims_at(term, label)]
    if elsewhere and rivals and (term.whole or set(rivals).isdisjoint(binding.strays(fact))):
        raise Refused(f"The plan leaves out {term.text}.")
    own_date = fact.value if isinstance(fact.value, DateSpan) and not query.as_of else None
    other_date = own_date and (term.kind == "season" or (term.kind == "year" and own_date.year))
    coded = any(kind.startswith("code") for label in labels for kind in label.kinds)
    if rivals or other_date or (isinstance(term.value, Code) and coded):
        first = query.terms[index - 1] if index and term.anchor and query.terms[index - 1].key == term.anchor else term
        raise NotCovered(query.text[first.start : term.end], fact, term)
    if isinstance(term.value, Code) and not elsewhere and not search.sources[fact.sheet].workbook.mentions(term.text):
        raise Refused(f"The table does not mention {term.text}.")


def check_words(facts: Sequence[Fact], search: Search, *, open_axes: bool) -> None:
    unknown = _unknown_words(facts, search)
    _check_names(facts[0], unknown, search)
    if open_axes and len(unknown) == 1 and Cue.LIST not in search.query.cues:
        _check_open_axis(facts, search.query.terms[min(unknown)], search)
    _check_contact(facts, search)


def _unknown_words(facts: Sequence[Fact], search: Search) -> set[int]:
    """The question's words that neither the cells, nor their document, nor everyday English account for."""
    sheet, query = facts[0].sheet, search.query
    known, headers = search.sources[sheet].workbook.vocabulary, [column.words for column in sheet.columns]
    firm = {index: share for index, share in search.explained(facts).items() if share >= FIRM_CREDIT}
    explained = merge([firm, *map(search.bindings[sheet].hits, sheet.labels_of(facts[0].row))])
    return {
        index
        for index in query.asked
        if (term := query.terms[index]).weight >= 1
        and term.key
        and not (term.whole or index in explained or index in query.cued(*Cue))
        and not (sheet.has_word(term.key) or any(term.key in words for words in (known, HONORIFICS, *headers)))
        and (term.key not in everyday() or _FOR.search(query.text, 0, term.start))
    }


def _check_names(fact: Fact, unknown: set[int], search: Search) -> None:
    """Half a name is somebody, or somewhere, else."""
    query, binding, sheet = search.query, search.bindings[fact.sheet], fact.sheet
    names = [label for label in sheet.row_name(fact.row) if label.origin == "row"]
    people = [label for label in names if sheet.columns[label.axis] in sheet.people]
    unsaid = [label for label in people or names if label not in binding.matches or binding.matches[label].complete < 1]
    halves = merge(map(binding.hits, people if unsaid and people else unsaid))
    for index in query.asked[1:]:
        first, last, both = query.terms[index - 1], query.terms[index], {index - 1, index}
        proper = first.text.istitle() and last.text.removesuffix("'s").istitle()
        halved = both & unknown and any(halves.get(at) == EXACT for at in both) and (people or proper)
        stranger = both <= unknown and proper and people and not any(map(binding.hits, people))
        if (halved or stranger) and not query.text[first.end : last.start].strip():
            raise NotCovered(query.text[first.start : last.end].removesuffix("'s"), fact)


def _check_open_axis(facts: Sequence[Fact], unknown: Term, search: Search) -> None:
    """Where no row or no column is named, the one word that is unaccounted for is the one that the table lacks."""
    fact, sheet = facts[0], facts[0].sheet
    if any(other.sheet is not sheet for other in facts):
        return
    rivals: list[Label] = []
    named = unknown.text.isupper() or (unknown.text.istitle() and search.query.says(f"in {re.escape(unknown.text)}"))
    place = named and sheet.is_export and bool(sheet.contacts or not unknown.text.isupper())
    if len({other.row for other in facts}) > 1 and (place or not search.bindings[sheet].of(sheet.labels_of(fact.row))):
        rivals = [label for row in sheet.rows[: MOST_RIVALS + 1] for label in sheet.row_name(row)[-1:]]
    elif len({other.column for other in facts}) == len(sheet.amounts) > 2 and not sheet.contacts:
        rivals = [label for column in sheet.amounts for label in column.labels[:1]]
    if rivals and (sheet.is_export or not any(label.kinds for label in rivals)):
        raise NotCovered(unknown.text, fact, rivals=rivals if len(rivals) <= MOST_RIVALS else ())


def _check_contact(facts: Sequence[Fact], search: Search) -> None:
    """An address or a salary is never given for an email or a phone number."""
    query, fact = search.query, facts[0]
    asked = _CONTACT.findall(query.text)
    if not asked or any(isinstance(found.value, Contact) for other in facts for found in find_values(other.raw)):
        return
    explained = search.explained(facts)
    if any(explained.get(index, 0) >= SCOPE_CREDIT for index in query.asked if query.terms[index].text in asked):
        return
    if fact.sheet.contacts and len({other.row for other in facts}) == 1:
        raise NotCovered(f"the {asked[0]} of {join(fact.sheet.row_name(fact.row))}", fact)
    raise Refused(f"The plan's cells give no {asked[0]}.")
