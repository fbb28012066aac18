"""Email (.eml and Outlook's .msg). Its body goes to the HTML or the text reader."""

from __future__ import annotations

import email
import email.policy
import email.utils
from email.message import Message

from ingestion.options import ReadingOptions
from ingestion.readers.blocks import CellBudget, Progress, text_block
from ingestion.readers.decoding import decode
from ingestion.readers.html import html_document
from ingestion.readers.text import text_blocks
from rag.documents import Block, Document

NEVER_SENT_YEAR = 1601


def read_mail(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    body = message.get_body(("html", "plain"))
    is_html = body is not None and body.get_content_subtype() == "html"
    fields = [str(message[field] or "") for field in ("subject", "date", "from")]
    attached = [part.get_filename() for part in message.walk() if _is_attachment(part)]
    return _document(name, fields, _body(_text(body) if body else "", is_html, options), attached)


def read_outlook_mail(data: bytes, name: str, options: ReadingOptions, progress: Progress) -> Document:
    from oxmsg import Message as OutlookMessage

    message = OutlookMessage.load(data)
    day = message.sent_date
    sent = email.utils.format_datetime(day) if day and day.year > NEVER_SENT_YEAR else ""
    blocks = _body(decode((message.html_body or message.body or "").encode()), bool(message.html_body), options)
    attached = [part.file_name for part in message.attachments if not (part.mime_type or "").startswith("image/")]
    return _document(name, [message.subject or "", sent, message.sender or ""], blocks, attached)


def _body(text: str, is_html: bool, options: ReadingOptions) -> list[Block]:
    return html_document(text, "", options).blocks if is_html else text_blocks(text, CellBudget(options))


def _document(name: str, fields: list[str], body: list[Block], attached: list[str | None]) -> Document:
    subject, day, sender = fields
    # One sentence, so that the sender is not taken for a contact of the policy's.
    sent = " ".join(f"{word} {value}" for word, value in (("on", day), ("by", sender)) if value)
    blocks = [Block(type="heading", text=subject, level=1), text_block(sent and f"This email was sent {sent}."), *body]
    warnings = [f"The attachment {file or 'with no name'} was not read: upload it by itself." for file in attached]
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
