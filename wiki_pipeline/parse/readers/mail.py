"""Mail, a mailbox, or a web page saved as one MIME file, with the attachments that are documents."""

import email
import email.policy
import re
from email.message import EmailMessage
from typing import Any

from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse import formats
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.structure import timestamp
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

DEEPEST = 8
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MAILBOX_DIVIDER = re.compile(rb"^From \S+ +\w{3} \w{3} .*\n", re.M)


def read(data: bytes, limits: Limits) -> ParsedDocument:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:2]:
        return from_messages([_as_utf8(_message(part)) for part in _parts(decode(data).encode())], limits, [])
    return from_messages([_message(part) for part in _parts(data)], limits, [])


def _parts(data: bytes) -> list[bytes]:
    return [part for part in _MAILBOX_DIVIDER.split(data) if part.strip()]


def _as_utf8(message: EmailMessage) -> EmailMessage:
    """A mail that was saved as UTF-16 still names the character set that it was sent in."""
    for part in message.walk():
        is_as_saved = part.get("content-transfer-encoding", "").lower() not in ("base64", "quoted-printable")
        if part.get_content_maintype() == "text" and is_as_saved:
            part.set_param("charset", "utf-8")
    return message


def from_messages(messages: list[Any], limits: Limits, notices: list[str]) -> ParsedDocument:
    if not messages or not messages[0].keys():
        raise Unreadable("it is not a mail message: it has no headers")
    if len(messages) == 1 and (page := _saved_page(messages[0], limits)):
        return page
    draft = Draft()
    for message in messages:
        _add(draft, message, 1, limits, notices)
    if len(messages) > 1:
        return draft.document(titled_by_heading=False, notices=tuple(notices))
    return draft.document(
        title=" ".join(str(messages[0]["subject"] or "").split()),
        author=str(messages[0]["from"] or ""),
        modified_at=(sent := timestamp(getattr(messages[0]["date"], "datetime", None))),
        front_matter={"date": sent} if sent else {},
        notices=tuple(notices),
    )


def _saved_page(message: EmailMessage, limits: Limits) -> ParsedDocument | None:
    """A browser's or Confluence's copy of a page. Its subject may be that of every other, and no title."""
    body: Any = message.get_body(("html",))
    if not body or message["to"] or not body["content-location"]:
        return None
    from wiki_pipeline.parse.readers.html import web

    page = web.from_source(_text(body))
    # The message's date is that of the copy, and says nothing of the page's age.
    return page if page.title else replace(page, title=" ".join(str(message["subject"] or "").split()) or None)


def _message(data: bytes) -> Any:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _add(draft: Draft, message: EmailMessage, depth: int, limits: Limits, notices: list[str]) -> None:
    if message.get_content_type() in _ENCRYPTED:
        raise Unreadable("it is encrypted or wrapped in S/MIME; save a plain copy")
    if depth > DEEPEST:
        raise Unreadable(f"it holds messages within messages more than {DEEPEST} deep")
    draft.heading(depth, markup.escape(str(message["subject"] or "")))
    if body := message.get_body(("html", "plain")):
        draft.block(_body(body).strip("\n"))
    for part in message.iter_attachments():
        name, content = part.get_filename() or "", part.get_payload(decode=True)
        if part.get_content_type() == "message/rfc822":
            _add(draft, part.get_content(), depth + 1, limits, notices)
        elif formats.is_document(name) and isinstance(content, bytes):
            try:
                attached = _attached(draft, content, formats.suffix_of(name), depth, limits, notices)
            except Unreadable as error:
                notices.append(f"its attachment {name} was not read: {error}")
            else:
                draft.heading(depth + 1, markup.escape(name))
                draft.block(attached)
        elif name and part.get_content_maintype() != "image" and "signature" not in part.get_content_subtype():
            notices.append(f"its attachment {name} was not read: this kind of file is not read in mail")
        elif not name and part.get_content_maintype() == "text" and part.get_content_subtype() in ("plain", "html"):
            draft.block(_body(part).strip("\n"))


def _attached(draft: Draft, content: bytes, suffix: str, depth: int, limits: Limits, notices: list[str]) -> str:
    if formats.READERS.get(suffix) == "mail":
        inner = Draft()
        _add(inner, _message(content), depth + 1, limits, notices)
        draft.pictures |= inner.pictures
        return inner.markdown().rstrip()
    document = formats.read(content, suffix, limits)
    if document.front_matter.keys() & {"visibility", "principals"}:
        raise Unreadable("it has readers of its own, which the message does not share")
    draft.pictures |= document.pictures
    return markup.clean(document.text, demote=depth + 1)


def _text(part: Any) -> str:
    try:
        return part.get_payload(decode=True).decode(part.get_content_charset() or "ascii").replace("\r\n", "\n")
    except (LookupError, UnicodeDecodeError):  # mail programs often declare the wrong character set
        return decode(part.get_payload(decode=True))


def _body(part: Any) -> str:
    if part.get_content_subtype() != "html":
        return _text(part)
    from wiki_pipeline.parse.readers.html import web

    return web.markdown_of(_text(part))
