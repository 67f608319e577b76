"""An email taken apart: its headers, its body and each attachment, forwarded ones included."""

import email.policy
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage, MIMEPart
from pathlib import PurePath
from typing import NamedTuple

from doctriage_shared.errors import Unreadable
from doctriage_shared.sources import TEXT
from doctriage_workers.readers import html, images, text
from doctriage_workers.readers.kinds import kind_of
from doctriage_workers.readers.limits import MAX_ATTACHMENTS, MAX_NESTED_EMAILS

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NO_DOCUMENTS = ("-signature", "/pgp-keys", "/applefile", "/css", "/svg+xml")
_FORMATS = {"text/html": ".html", "text/csv": ".csv", "text/xml": ".xml", "application/xml": ".xml"}
_LOGO_PIXELS = 200_000


class Part(NamedTuple):
    """A file within an email. Only an attachment has a `name`."""

    data: bytes
    format: str
    name: str = ""


def parts_of(data: bytes) -> list[Part]:
    parts = []
    attachments = 0
    for part in _message_parts(_parse(data), 0):
        parts.append(part)
        attachments += bool(part.name)
        if attachments > MAX_ATTACHMENTS:
            raise Unreadable(f"the email is over the limit of {MAX_ATTACHMENTS} attachments")
    return parts


def _parse(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf\r\n"), policy=email.policy.default)


def _message_parts(message: MIMEPart, depth: int) -> Iterator[Part]:
    if depth > MAX_NESTED_EMAILS:
        raise Unreadable(f"emails are attached within emails over {MAX_NESTED_EMAILS} deep")
    headers = (f"{name}: {message[name]}" for name in _HEADERS if message[name])
    yield _text_part("\n".join(headers))
    yield from _parts(message, depth)


def _parts(part: MIMEPart, depth: int) -> Iterator[Part]:
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise Unreadable("the email is encrypted or sealed with S/MIME: save its attachments")
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects):
        raise Unreadable("the email is cut off: save it again")
    if not part.is_multipart():
        yield from _leaf(part, depth)
        return
    children = [child for child in part.get_payload() if isinstance(child, MIMEPart)]
    if kind == "message/rfc822":
        yield from _message_parts(children[0], depth + 1)
        return
    if kind == "multipart/alternative":
        # The same message several times, the richest last. Some senders put files here too.
        bodies = [child for child in children if _is_body(child) or child.is_multipart()]
        children = bodies[-1:] + [child for child in children if child not in bodies]
    for child in children:
        yield from _parts(child, depth)


def _is_body(part: MIMEPart) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.is_attachment() and not part.get_filename()


def _leaf(part: MIMEPart, depth: int) -> Iterator[Part]:
    data = part.get_payload(decode=True)
    kind = part.get_content_type()
    if not isinstance(data, bytes) or not data.strip() or kind.endswith(_NO_DOCUMENTS):
        return
    if _is_body(part):
        body = _body(part, data)
        yield _text_part(html.from_text(body).text if kind == "text/html" else body)
        return
    name = " ".join(_valid(part.get_filename() or "unnamed").split())
    format = PurePath(name).suffix.lower() or _FORMATS.get(kind, "")
    found = kind_of(data, format)
    if found == "email":
        yield from _message_parts(_parse(data), depth + 1)
    elif found != "image" or part.is_attachment() or images.count_pixels(data) > _LOGO_PIXELS:
        yield Part(data, format, name)


def _body(part: MIMEPart, data: bytes) -> str:
    try:
        return data.decode(part.get_content_charset("utf-8")).replace("\r\n", "\n")
    except (LookupError, UnicodeDecodeError):
        # The sender's program named the wrong encoding, or none.
        return text.decode(data)


def _text_part(text: str) -> Part:
    return Part(_valid(text).strip("\n").encode(), TEXT)


def _valid(text: str) -> str:
    """Bytes that a header holds unencoded come to us as surrogates."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
