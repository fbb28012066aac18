"""How many right answers the verifier passes, and how many it stops once a script has made them wrong.

    python -m benchmarks.verifier FOLDER... [--docs PATH] [-v]

A folder holds either
- `docs/` and `answers.jsonl`, a right answer a line: {id, question, today, claims: [{document, quote, statement}]}.
  A `.json` file in `docs/` is a document that has been read already; or
- `items.jsonl`, as RAGTruth labels it: {id, question, context, answer, unsupported: [invented spans]}.

Exits with 1 if a target is missed. `-v` prints each mistake.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from benchmarks.mutations import CONTACT_MUTATIONS, PROSE_SWAP, mutations
from ingestion.chunking import chunk_document
from ingestion.options import ReadingOptions
from ingestion.reading import read_document
from rag.answering.cleaning import clean
from rag.answering.replies import Claim
from rag.answers import Passage, Question
from rag.documents import Document
from rag.library.view import Content, Version
from rag.tables.workbook import Workbook
from rag.text.words import is_stop, searchable, stem
from rag.verification.evidence import Source
from rag.verification.verdict import Unsupported
from rag.verification.verifier import verify

PASSAGES = 6
PASSED, STOPPED, CONTACTS_STOPPED = 0.95, 0.99, 1.0


def sources_of(document: Document) -> list[Source]:
    version = Version(document.name, document.name, document.name, document.title, datetime.now(UTC))
    workbook = Workbook(Content(version, document, chunk_document(document)))
    return [
        Source(Passage(version_id=version.id, document=version.name, chunk=chunk, text=chunk.text), workbook)
        for chunk in workbook.content.chunks
    ]


def read(path: Path) -> Document:
    if path.suffix == ".json":
        return Document.model_validate_json(path.read_text(encoding="utf-8"))
    return read_document(path.read_bytes(), path.name, ReadingOptions())


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def shown_for(answer: dict, library: Sequence[Source]) -> tuple[list[Claim], list[Source]]:
    """The passages that hold the quotations, and as rivals those that share most words with the question."""
    words = {f" {stem(word)} " for word in re.findall(r"\w+", answer["question"]) if not is_stop(word)}
    ranked = sorted(library, key=lambda source: -sum(word in searchable(source.text) for word in words))
    quoted = [_holding(claim, ranked) for claim in answer["claims"]]
    shown = list(dict.fromkeys([*quoted, *ranked[:PASSAGES]]))[:PASSAGES]
    claims = [
        Claim(**claim | {"passage": shown.index(source) + 1, "statement": clean(claim["statement"], "")})
        for claim, source in zip(answer["claims"], quoted, strict=True)
    ]
    return claims, shown


def _holding(claim: dict, sources: Sequence[Source]) -> Source:
    for source in sources:
        if source.passage.document == claim["document"] and searchable(claim["quote"]).strip() in searchable(
            source.text
        ):
            return source
    raise SystemExit(f"No passage of {claim['document']} holds the quotation {claim['quote']!r}.")


def stop_for(question: Question, claims: Sequence[Claim], shown: Sequence[Source]) -> Unsupported | None:
    try:
        verify(question, claims, shown)
    except Unsupported as stop:
        return stop
    return None


def measure_answers(folder: Path, docs: Path, right: Counter[str], total: Counter[str], verbose: bool) -> None:
    library = [source for path in sorted(docs.iterdir()) for source in sources_of(read(path))]
    for answer in lines(folder / "answers.jsonl"):
        question = Question(text=answer["question"], today=date.fromisoformat(answer["today"]))
        claims, shown = shown_for(answer, library)
        stop = stop_for(question, claims, shown)
        total["right answer"] += 1
        right["right answer"] += not stop
        if stop:
            if verbose:
                print(f"stopped {answer['id']} {stop.fault.name} {stop.text!r}: {[c.statement for c in claims]}")
            # Its mutations would be stopped for the same reason, which would flatter the verifier.
            continue
        for kind, changed, statement in mutations(question, claims, shown):
            stopped = bool(stop_for(question, changed, shown))
            total[kind] += 1
            right[kind] += stopped
            if verbose and not stopped:
                print(f"passed  {answer['id']} {kind}: {statement}")


def measure_grounding(folder: Path, verbose: bool) -> None:
    """These answers cite nothing, so each is one claim on its whole context."""
    outcomes: Counter[tuple[str, str]] = Counter()
    for item in lines(folder / "items.jsonl"):
        [first, *_] = sources_of(read_document(item["context"].encode(), "context.txt", ReadingOptions()))
        text = re.sub(r"(?m)^passage \d+:", "", item["context"])
        source = Source(first.passage.model_copy(update={"text": text}), first.workbook)
        question = Question(text=item["question"], today=date.today())
        claim = Claim(passage=1, quote="", statement=clean(item["answer"], question.text))
        stop = stop_for(question, [claim], [source])
        label = "invented" if item["unsupported"] else "faithful"
        outcomes[label, stop.fault.name.lower() if stop else "passed"] += 1
        if verbose and bool(stop) != bool(item["unsupported"]):
            print(item["id"], label, f"{stop.fault.name} {stop.text!r}" if stop else item["unsupported"])
    for label in ("invented", "faithful"):
        counts = Counter({outcome: count for (kind, outcome), count in outcomes.items() if kind == label})
        total, passed = counts.total(), counts.pop("passed", 0)
        reasons = ", ".join(f"{reason} {count}" for reason, count in counts.most_common())
        print(f"{label}: stopped {total - passed} of {total} ({reasons})")


def report(right: Counter[str], total: Counter[str]) -> bool:
    for kind in total:
        verb = "passed" if kind == "right answer" else "stopped"
        print(f"{kind:24} {verb:8}{right[kind]:5} of {total[kind]:<5}{right[kind] / total[kind]:7.1%}")
    others = total.keys() - CONTACT_MUTATIONS - {"right answer", PROSE_SWAP}
    groups = {"right": ({"right answer"}, PASSED), "contacts": (CONTACT_MUTATIONS, CONTACTS_STOPPED)}
    met = True
    for name, (kinds, target) in (groups | {"other mutations": (others, STOPPED)}).items():
        if count := sum(total[kind] for kind in kinds):
            share = sum(right[kind] for kind in kinds) / count
            print(f"{name}: {share:.1%} of {count}, target {target:.0%}")
            met &= share >= target
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--docs", type=Path, help="the documents, in place of each folder's docs/")
    parser.add_argument("-v", "--verbose", action="store_true")
    arguments = parser.parse_args()
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for folder in arguments.folders:
        if (folder / "items.jsonl").exists():
            measure_grounding(folder, arguments.verbose)
        else:
            measure_answers(folder, arguments.docs or folder / "docs", right, total, arguments.verbose)
    return 0 if report(right, total) else 1


if __name__ == "__main__":
    sys.exit(main())
