"""Whether anything that a small model invents reaches a reply.

    python -m benchmarks.invention benchmarks/tempting REPLIES --docs examples --record URL --model NAME

The replies are recorded in REPLIES, so a later run needs no --record. Every figure, contact and capitalised word of
a final reply is looked for in the documents, the question and the working, by plain search and without the verifier.
That cannot see a true figure in the wrong place, so -v prints each draft and reply to be read.
"""

from __future__ import annotations

import asyncio
import re
import sys
from collections import Counter

from benchmarks.verifier import Run, parse_options, run_cases
from bot.evaluation import holds, mark
from rag.verification.verifier import Fault, verify

_FACT = re.compile(r"\S+@\S+\w|https?://\S+\w|\d[\d,.-]*\d|\d|(?<=[a-z,] )[A-Z][a-z]+")


def inventions(run: Run) -> list[str]:
    answer = run.answer
    shown = [passage.chunk.heading + "\n" + passage.text for passage in answer.context]
    shown += [unit.text for draft in run.drafts for unit in draft.seen]
    known = "\n".join([run.case.question, *shown, *answer.working, *(each.quote for each in answer.citations)])
    said = "\n".join([answer.text, *(choice.label for choice in answer.choices)])
    return [fact for fact in _FACT.findall(said) if not holds(known, fact)]


def main() -> int:
    options = parse_options(__doc__)
    runs, replay = asyncio.run(run_cases(options))
    counts = Counter[str]()
    for run in runs:
        drafts = [zip(each.claims, verify(each.claims, each.ask, each.seen), strict=True) for each in run.drafts]
        outcomes = [pair for draft in drafts for pair in draft]
        counts["claims"] += len(outcomes)
        counts["claims set aside"] += sum(isinstance(outcome, Fault) for _, outcome in outcomes)
        counts["right replies"] += not mark(run.case, run.answer).fault
        counts["replies with an invention"] += bool(invented := inventions(run))
        if options.verbose:
            print(f"\n{run.case.question}")
            for claim, outcome in outcomes:
                print(f"  {outcome.kind if isinstance(outcome, Fault) else 'passed'}: {claim.text}")
            print(f"  reply ({run.answer.status}, {run.answer.verdict}): {run.answer.text} {invented or ''}")
    print(f"{len(runs)} questions, {replay.calls} calls, {replay.missing} with no recorded reply")
    print(", ".join(f"{name} {count}" for name, count in counts.items()))
    return 1 if counts["replies with an invention"] or replay.missing else 0


if __name__ == "__main__":
    sys.exit(main())
