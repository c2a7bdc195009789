"""Outlook's MSG, read as the mail that it stands for."""

import io
from email.message import EmailMessage
from email.utils import format_datetime
from typing import Any

from olefile import OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment
from oxmsg.storage import Storage

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers import mail
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

_PROPERTIES, _ITEM = "__properties_version1.0", "__substg1.0_3701000D"
_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME, _HTML = 0x3707, 0x3704, 0x3001, 0x1013


def read(data: bytes, limits: Limits) -> ParsedDocument:
    with OleFileIO(io.BytesIO(data)) as file:
        storage = Storage.from_ole(file)
    notices: list[str] = []
    return mail.from_messages([_as_mail(storage, notices)], limits, notices)


def _as_mail(storage: Any, notices: list[str]) -> EmailMessage:
    saved, message = Message(storage), EmailMessage()
    if saved.message_class.lower() == "ipm.note.smime":
        raise Unreadable("it is encrypted or wrapped in S/MIME; save a plain copy")
    sent = saved.sent_date and format_datetime(saved.sent_date)
    for header, value in {"Subject": saved.subject, "From": saved.sender, "Date": sent}.items():
        if value:
            message[header] = _line(value)
    html = _html(saved)
    message.set_content((html or saved.body or "").rstrip("\0"), "html" if html else "plain")
    for number, part in enumerate(storage.iter_attachment_storages(), 1):
        attached = Attachment(part)
        names = map(attached.properties.str_prop_value, (_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME))
        name = _line(next(filter(None, names), str(number)))
        if attached.file_bytes:
            kind = "image" if (attached.mime_type or "").startswith("image/") else "application"
            message.add_attachment(attached.file_bytes, kind, "octet-stream", filename=name)
        elif item := _item_in(part):
            message.add_attachment(_as_mail(item, notices))
        else:
            notices.append(f"its attachment {name} was not read: it is an embedded object or a link")
    return message


def _html(saved: Message) -> str | None:
    try:
        return saved.html_body
    except UnicodeDecodeError:  # mail programs often declare the wrong character set
        return decode(saved.properties.binary_prop_value(_HTML) or b"")


def _item_in(attachment: Any) -> Any:
    """A forwarded message. The header of its properties is 8 bytes shorter than that of a file's."""
    for item in attachment.storages:
        for stream in item.streams:
            if (item.name, stream.name) == (_ITEM, _PROPERTIES):
                stream.bytes_ = stream.bytes_[:24] + bytes(8) + stream.bytes_[24:]
                return item
    return None


def _line(text: str) -> str:
    return " ".join(text.replace("\0", "").split())
