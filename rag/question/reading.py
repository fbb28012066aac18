"""Reads a message, once, into an `Ask`."""

from collections.abc import Sequence

from rag.answers import Question
from rag.encoders.base import Embedder
from rag.question.ask import Ask, plain
from rag.question.follow_up import resolve_follow_up
from rag.question.parts import split_message
from rag.text.words import stems, subject_stems, tokenize


def read_question(question: Question, encoder: Embedder, glossary: Sequence[tuple[str, str]] = ()) -> Ask:
    """Blocks while it encodes a follow-up."""
    said = plain(question.text)
    before = [text for each in question.earlier if (text := plain(each.question)) != said and subject_stems(text)]
    previous = before[-1] if before else ""
    standalone = resolve_follow_up(said, previous, encoder)
    follows = standalone != said
    topic = "" if follows else previous
    text, glosses = _glossed(standalone, [*question.glossary, *glossary])
    asked, background = split_message(text)
    parts = tuple(Ask(question, part, background, topic) for part in asked) if len(asked) > 1 else ()
    ask = Ask(question, text, topic=topic, parts=parts, glosses=glosses, follows=follows)
    _ = ask.periods  # Read here, off the event loop.
    return ask


def _glossed(text: str, glossary: Sequence[tuple[str, str]]) -> tuple[str, tuple[tuple[str, str], ...]]:
    """Each of the glossary's words gives way to its meaning: the longest first, and none twice."""
    meanings = {stems(word): meaning for word, meaning in reversed(glossary) if stems(word)}
    lengths = sorted({len(word) for word in meanings}, reverse=True)
    tokens = tokenize(text) if meanings else ()
    pieces, used, done = [], [], 0
    for place, token in enumerate(tokens):
        for run in (tokens[place : place + length] for length in lengths if token.start >= done):
            # "IS" may stand for information security, but "is" does not.
            is_ordinary = all(each.is_stop and not each.text.isupper() for each in run)
            if not is_ordinary and (meaning := meanings.get(tuple(each.stem for each in run))):
                pieces += [text[done : token.start], meaning]
                done = run[-1].end
                used.append((text[token.start : done], meaning))
                break
    return "".join([*pieces, text[done:]]), tuple(used)
