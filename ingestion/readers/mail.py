"""Email (.eml). Its body goes to the HTML or the text reader, since unstructured would drop its tables' spans."""

from __future__ import annotations

import email
import email.policy
from email.message import Message

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress, text_block
from ingestion.readers.decoding import decode
from ingestion.readers.html import html_blocks
from ingestion.readers.text import text_blocks
from rag.documents import Block, Document


def read_mail(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    subject = str(message["subject"] or "")
    # One sentence, so that the sender is not taken for a contact of the policy's.
    sent = " ".join(f"{word} {message[field]}" for word, field in (("on", "date"), ("by", "from")) if message[field])
    blocks = [Block(type="heading", text=subject, level=1), text_block(sent and f"This email was sent {sent}.")]
    if body := message.get_body(("html", "plain")):
        reader = html_blocks if body.get_content_subtype() == "html" else text_blocks
        blocks += reader(_text(body), CellBudget(options))
    attached = [part.get_filename() or "with no name" for part in message.walk() if _is_attachment(part)]
    warnings = [f"The attachment {file} was not read: upload it by itself." for file in attached]
    return Document(name=name, title=subject, blocks=blocks, warnings=warnings)


def _is_attachment(part: Message) -> bool:
    is_inline_file = bool(part.get_filename()) and part.get_content_maintype() != "image"
    return is_inline_file or part.get_content_disposition() == "attachment" or part.get_content_maintype() == "message"


def _text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    try:
        return decode(data.decode(part.get_content_charset("utf-8")).encode())
    except (LookupError, ValueError):
        return decode(data)
