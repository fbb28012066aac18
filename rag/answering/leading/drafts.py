"""A model's reply after the verifier has read it, and the answer that may be made of it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from rag.answering.leading.dossier import Dossier
from rag.answering.leading.replies import Reply
from rag.answering.related import RELATED
from rag.answers import Answer, Choice, Citation
from rag.evidence import Evidence
from rag.question.ask import Ask
from rag.text.phrases import shortened
from rag.text.values import Contact, Number, find_values
from rag.text.words import stems
from rag.verification.verifier import Claim, Fault, Support, verify, verify_remark

MOST_CLAIMS, LONGEST_CLAIM, MOST_CHOICES = 60, 1500, 5
VERIFIED, INCOMPLETE = 0.9, 0.6
"""The confidence shown for an answer all of whose claims passed, and for one that lost some."""
PART_MISSING = "A part of this answer could not be checked against the documents, and was left out."
NOTHING = "I found nothing that answers this in the documents."

_MARKUP = re.compile(r"\*\*|`+|^#+ | ?\[#?\d{1,4}(?:, ?#?\d{1,4})*\](?!\()|</?[a-z_]{1,12}>|<\|\w{1,20}\|>")
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\]\((?:mailto:)?([^()\s]{1,500})\)")
_ITEM = re.compile(r"(?:[-•*]|\d{1,2}[.)]) ")


@dataclass(frozen=True)
class Draft:
    reply: Reply
    passed: Sequence[tuple[str, Support]]
    failed: Sequence[tuple[str, Fault]]
    opens: bool
    """Whether its first claim, the answer itself, passed."""
    remark: str
    choices: Sequence[Choice]
    standalone: str
    is_whole: bool
    """Whether all that the model meant to say is here."""

    def answer(self, help_contact: str) -> Answer | None:
        """None where nothing of it can be shown."""
        reply, texts = self.reply, [text for text, _ in self.passed]
        ask_someone = f"Ask {help_contact}." if reply.language.lower().startswith("en") else f"→ {help_contact}"
        citations = _citations([each for _, support in self.passed for each in support.evidence])
        if reply.outcome == "not_found":
            # With nothing said of what is missing, a claim would pass for the answer, so its source stands in for it.
            text = _joined([self.remark, *texts, ask_someone] if self.remark else [NOTHING, ask_someone])
            return Answer(status="not_found", text=text, related=citations[:RELATED], standalone=self.standalone)
        if reply.outcome == "ask_back" and self.remark and len(self.choices) > 1:
            return Answer(status="clarify", text=self.remark, choices=list(self.choices), standalone=self.standalone)
        while texts and texts[-1].endswith(":"):
            texts.pop()
        if reply.outcome != "answer" or not citations or not texts:
            return None
        opening = "".join(stems(texts[0])[:1])
        is_backed = self.opens and {opening, reply.verdict} != {"yes", "no"}
        return Answer(
            status="answered",
            text=_joined(texts) + (f"\n\n{self.remark} {ask_someone}" if self.remark else ""),
            verdict=reply.verdict if reply.verdict != "none" and is_backed else None,
            values=list(self.passed[0][1].values) if self.opens else [],
            working=list(dict.fromkeys(step for _, support in self.passed for step in support.working)),
            notes=[] if self.is_whole else [PART_MISSING],
            confidence=VERIFIED if self.is_whole else INCOMPLETE,
            citations=citations,
            standalone=self.standalone,
        )


def checked(reply: Reply, ask: Ask, dossier: Dossier) -> Draft:
    """Blocks. Words that cite nothing, such as a question back, are kept only if they invent nothing."""
    seen = dossier.seen

    def harmless(text: str) -> str:
        plain = _plain(text)
        return plain if plain and verify_remark(plain, ask, seen) is None else ""

    claims = [
        Claim(text, dossier.cited(each.cites), tuple(each.calculations))
        for each in reply.claims[:MOST_CLAIMS]
        if (text := _plain(each.text))
    ]
    outcomes = list(zip((claim.text for claim in claims), verify(claims, ask, seen), strict=True))
    choices = [
        Choice(label=label, question=question, about=None if option.about == "other" else option.about)
        for option in reply.choices[:MOST_CHOICES]
        if (label := harmless(option.label)) and (question := harmless(option.question))
    ]
    remark = harmless(reply.remark) if reply.outcome == "ask_back" or not _states_a_figure(reply.remark, ask) else ""
    fits = len(reply.claims) <= MOST_CLAIMS and all(len(each.text) <= LONGEST_CLAIM for each in reply.claims)
    return Draft(
        reply,
        passed=list({text: outcome for text, outcome in outcomes if isinstance(outcome, Support)}.items()),
        failed=[(text, outcome) for text, outcome in outcomes if isinstance(outcome, Fault)],
        opens=bool(outcomes) and isinstance(outcomes[0][1], Support),
        remark=remark,
        is_whole=fits
        and bool(remark) == bool(reply.remark.strip())
        and all(isinstance(o, Support) for _, o in outcomes),
        choices=choices,
        standalone=harmless(reply.standalone) if ask.question.earlier else "",
    )


def _states_a_figure(remark: str, ask: Ask) -> bool:
    """A remark cites nothing, so nothing could show that an amount or contact in it is the right one."""
    own = {found.value for found in find_values(ask.question.text, intervals=False)}
    values = {found.value for found in find_values(remark[:LONGEST_CLAIM], intervals=False)} - own
    return any(
        isinstance(each, Contact) or (isinstance(each, Number) and (each.unit or each.currency)) for each in values
    )


def _plain(text: str) -> str:
    """Without markup and ids. A link's address stays in sight, so that it is checked like any other."""
    visible = "".join(
        letter for letter in text[: 2 * LONGEST_CLAIM] if letter.isspace() or unicodedata.category(letter)[0] != "C"
    )
    lines = (" ".join(_MARKUP.sub("", _LINK.sub(r"\1 (\2)", line)).split()) for line in visible.split("\n"))
    plain = "\n".join(filter(None, lines))
    return plain if len(plain) <= LONGEST_CLAIM else shortened(plain, LONGEST_CLAIM)


def _joined(statements: Sequence[str]) -> str:
    """Sentences run on; a list has a line an item."""
    text = statements[0]
    for previous, statement in pairwise(statements):
        text += ("\n" if _ITEM.match(previous.split("\n")[-1]) or _ITEM.match(statement) else " ") + statement
    return text


def _citations(evidence: Sequence[Evidence]) -> list[Citation]:
    """A computed result cites what it was computed from. Sentences of one place are one quotation."""
    sources = dict.fromkeys(source for each in evidence for source in each.basis or [each])
    cells = {(each.key[:3]) for each in sources if each.column is not None}
    citations = [each.citation() for each in sources if each.column is not None or each.key[:3] not in cells]
    merged = []
    for _, group in groupby(citations, lambda citation: citation.model_dump(exclude={"quote"})):
        first, *rest = group
        merged.append(
            first.model_copy(update={"quote": " ".join(dict.fromkeys(each.quote for each in (first, *rest)))})
        )
    return merged
