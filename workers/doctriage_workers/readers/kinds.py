"""What kind of file some bytes are. Their beginning counts for more than their name."""

import re
from typing import Literal, TypeAlias

from doctriage_shared.sources import AIMED_TEXT, TEXT

Kind: TypeAlias = Literal[
    "exact", "text", "csv", "html", "xml", "email", "pdf", "image", "office", "other"
]

_HEAD = 2048
_EXTENSIONS: dict[Kind, str] = {
    "text": ".txt .text .md .markdown .rst .log .json .edi",
    "csv": ".csv .tsv .tab",
    "html": ".html .htm .xhtml",
    "xml": ".xml",
    "email": ".eml .mht .mhtml",
    "pdf": ".pdf",
    "image": ".jpg .jpeg .png .tif .tiff .webp .gif .bmp",
    "office": ".docx .docm .xlsx .xlsm .xlsb .ods",
}
_NAMED = {name: kind for kind, names in _EXTENSIONS.items() for name in names.split()}
# Banks export text with tabs under this name. A real one has a signature.
_NAMED[".xls"] = "csv"

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_SIGNATURES: dict[Kind, re.Pattern[bytes]] = {
    "pdf": re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d"),
    "image": re.compile(
        rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL
    ),
    "office": re.compile(re.escape(ZIP) + b"|" + re.escape(OLE)),
    "other": re.compile(
        rb"\{\\rtf|%!PS|\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\x7fELF|\0\0\0.ftyp|\x78\x9f\x3e\x22",
        re.DOTALL,
    ),
}
_OPENINGS: dict[Kind, re.Pattern[bytes]] = {
    "html": re.compile(
        rb"(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body|meta|table|div|style)[\s>]", re.I
    ),
    "xml": re.compile(rb"<\?xml|<[\w:]+\s[^<>]*xmlns"),
    "email": re.compile(
        rb"(?:From [^\n]*\n)?(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*"
        rb"(?:Received|Return-Path|Delivered-To|MIME-Version|Message-ID):",
        re.I,
    ),
}


def kind_of(data: bytes, format: str) -> Kind:
    if format in (TEXT, AIMED_TEXT):
        return "exact"
    head = data[:_HEAD]
    for kind, signature in _SIGNATURES.items():
        if signature.match(head):
            return kind
    named = _NAMED.get(format)
    if named == "pdf" and b"%PDF-" in head:
        return named
    if named in ("text", "html", "xml", "email"):
        return named
    # Without zero bytes and a byte-order mark, these openings look the same in any encoding.
    opening = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    for kind, pattern in _OPENINGS.items():
        if pattern.match(opening):
            return kind
    return named or ("pdf" if b"%PDF-" in head else "text")
