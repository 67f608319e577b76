"""An email taken apart: its headers, its body and each attachment, forwarded ones included."""

import base64
import email.policy
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from pathlib import PurePath
from typing import NamedTuple

from doctriage_shared.errors import Unreadable
from doctriage_shared.sources import TEXT
from doctriage_workers.readers import html, text
from doctriage_workers.readers.kinds import kind_of
from doctriage_workers.readers.limits import (
    MAX_ATTACHMENTS,
    MAX_HEADER_CHARACTERS,
    MAX_NESTED_EMAILS,
)

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NO_DOCUMENTS = ("-signature", "/pgp-keys", "/applefile", "/css", "/svg+xml")
_FORMATS = {"text/html": ".html", "text/csv": ".csv", "text/xml": ".xml", "application/xml": ".xml"}
_LOGO_PIXELS = 200_000
_ICON_PIXELS = 40_000
# Mail programs, like browsers, mean the larger set by this name. It has the euro sign.
_CHARSETS = {"iso-8859-1": "cp1252"}


class _AsWritten(email.policy.Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        # The library takes quadratic time and memory over a header of endless parts.
        return value[:MAX_HEADER_CHARACTERS]


_AS_WRITTEN = _AsWritten()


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


def _parse(data: bytes) -> Message:
    # The newer policy parses each header whenever it is asked for, and fails on odd addresses.
    return email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf\r\n"), policy=_AS_WRITTEN)


def _message_parts(message: Message, depth: int) -> Iterator[Part]:
    if depth > MAX_NESTED_EMAILS:
        raise Unreadable(f"emails are attached within emails over {MAX_NESTED_EMAILS} deep")
    headers = (f"{name}: {_decoded(message[name])}" for name in _HEADERS if message[name])
    yield _text_part("\n".join(headers))
    yield from _parts(message, depth)


def _parts(part: Message, depth: int) -> Iterator[Part]:
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise Unreadable("the email is encrypted or sealed with S/MIME: save its attachments")
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in part.defects):
        raise Unreadable("the email is cut off: save it again")
    if not part.is_multipart():
        yield from _leaf(part, depth)
        return
    children = [child for child in part.get_payload() if isinstance(child, Message)]
    if kind == "message/rfc822":
        inner = children[0]
        # The standard forbids this encoding here, so the parser has not undone it.
        if part.get("Content-Transfer-Encoding", "").strip().lower() == "base64" and not len(inner):
            inner = _parse(base64.b64decode(str(inner.get_payload())))
        yield from _message_parts(inner, depth + 1)
        return
    if kind == "multipart/alternative":
        # The same message several times, the richest last. Some senders put files here too.
        bodies = [child for child in children if _is_body(child) or child.is_multipart()]
        forms = (list(_parts(body, depth)) for body in reversed(bodies))
        yield from next((form for form in forms if any(each.data.strip() for each in form)), ())
        children = [child for child in children if not (_is_body(child) or child.is_multipart())]
    for child in children:
        yield from _parts(child, depth)


def _is_body(part: Message) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not _is_attached(part) and not part.get_filename()


def _is_attached(part: Message) -> bool:
    return part.get_content_disposition() == "attachment"


def _leaf(part: Message, depth: int) -> Iterator[Part]:
    data = part.get_payload(decode=True)
    kind = part.get_content_type()
    if not isinstance(data, bytes) or kind.endswith(_NO_DOCUMENTS):
        return
    # Mail programs put empty texts between attachments, but an empty PDF was lost on its way.
    if not data.strip() and (kind.startswith("text/") or not part.get_filename()):
        return
    if _is_body(part):
        body = _body(part, data)
        yield _text_part(html.from_text(body).text if kind == "text/html" else body)
        return
    name = _decoded(part.get_filename() or "unnamed")
    format = PurePath(name).suffix.lower() or _FORMATS.get(kind, "")
    found = kind_of(data, format)
    if found == "email":
        yield from _message_parts(_parse(data), depth + 1)
    elif found != "image" or not _is_logo(part, data):
        yield Part(data, format, name)


def _is_logo(part: Message, image: bytes) -> bool:
    """Forwarding turns a signature's icons into attachments."""
    from doctriage_workers.readers.images import count_pixels

    return count_pixels(image) <= (_ICON_PIXELS if _is_attached(part) else _LOGO_PIXELS)


def _body(part: Message, data: bytes) -> str:
    charset = part.get_content_charset("utf-8")
    try:
        return text.with_line_feeds(data.decode(_CHARSETS.get(charset, charset)))
    except (LookupError, UnicodeDecodeError):
        # The sender's program named the wrong encoding, or none.
        return text.decode(data)


def _text_part(text: str) -> Part:
    return Part(_valid(text).strip("\n").encode(), TEXT)


def _decoded(header: str) -> str:
    """Any header is decoded as a subject is, which never fails."""
    line = " ".join(_valid(header).split())
    if "=?" not in line:
        return line
    return " ".join(_valid(email.policy.default.header_factory("Subject", line)).split())


def _valid(text: str) -> str:
    """Bytes that a header holds unencoded come to us as surrogates."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
