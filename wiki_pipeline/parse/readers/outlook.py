"""Outlook's MSG, read as the mail that it stands for."""

from email.message import EmailMessage
from email.utils import format_datetime

from oxmsg import Message

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.readers import mail
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits


def read(data: bytes, limits: Limits) -> ParsedDocument:
    saved, message = Message.load(data), EmailMessage()
    if saved.message_class.lower() == "ipm.note.smime":
        raise Unreadable("it is encrypted or wrapped in S/MIME; save a plain copy")
    sent = saved.sent_date and format_datetime(saved.sent_date)
    for name, value in {"Subject": saved.subject, "From": saved.sender, "Date": sent}.items():
        if value:
            message[name] = " ".join(value.replace("\0", "").split())
    message.set_content((saved.html_body or saved.body or "").rstrip("\0"), "html" if saved.html_body else "plain")
    notices = []
    for number, attached in enumerate(saved.attachments, 1):
        name = " ".join((attached.file_name or "").replace("\0", "").split())
        if attached.file_bytes and name:
            kind = "image" if (attached.mime_type or "").startswith("image/") else "application"
            message.add_attachment(attached.file_bytes, kind, "octet-stream", filename=name)
        elif not attached.attached_by_value:
            notices.append(f"its attachment {name or number} was not read: it is an Outlook item or a link")
    return mail.from_messages([message], limits, notices)
