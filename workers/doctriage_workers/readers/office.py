"""Word and spreadsheet files, told apart by what their container holds."""

import io
from zipfile import BadZipFile, ZipFile

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers import docx, spreadsheets, xlsx
from doctriage_workers.readers.kinds import OLE
from doctriage_workers.readers.limits import MAX_UNPACKED_BYTES

# The names of streams in a compound file, in the order in which they settle what it is.
_STREAMS = {
    "EncryptedPackage": "the file needs a password: save a copy without one",
    "__substg1.0_": "Outlook's .msg is not read: save the message as .eml",
    "WordDocument": "Word's old .doc is not read: save it as DOCX or PDF",
}


def read(data: bytes) -> Content:
    if data.startswith(OLE):
        for stream, cause in _STREAMS.items():
            if stream.encode("utf-16-le") in data:
                raise Unreadable(cause)
        return spreadsheets.read(data)
    try:
        archive = ZipFile(io.BytesIO(data))
    except BadZipFile:
        raise Unreadable("the file is cut off, or is no Office file: save it again") from None
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"the file unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB: split it")
    names = archive.namelist()
    if any(docx.BODY.fullmatch(name) for name in names):
        return docx.read(archive)
    if any(name.startswith("xl/") for name in names):
        return spreadsheets.read(data, xlsx.Xlsx(archive) if xlsx.BOOK in names else None)
    if "mimetype" in names and b"spreadsheet" in archive.read("mimetype"):
        return spreadsheets.read(data)
    if "mimetype" in names or "[Content_Types].xml" in names:
        raise Unreadable("this kind of Office file is not read: save it as PDF")
    raise Unreadable("this is a ZIP archive: unpack it, and give the files in it")
