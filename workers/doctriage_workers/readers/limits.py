"""What one file may ask of a reader. docs/formats.md states the same figures."""

from doctriage_shared.errors import Unreadable

MAX_CHARACTERS = 20_000_000
MAX_PAGES = 5_000
MAX_SCANNED_PAGES = 500
MAX_ILLUSTRATED_PAGES = 20
MAX_PIXELS = 150_000_000
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_DEPTH = 256
MAX_COLUMNS = 5_000
MAX_ATTACHMENTS = 100
MAX_NESTED_EMAILS = 5
MAX_HEADER_CHARACTERS = 10_000
MAX_MEMORY_BYTES = 3 * 2**30
SECONDS_PER_SCANNED_PAGE = 120


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Unreadable(f"the text is over the limit of {MAX_CHARACTERS:,} characters: split it")


def check_pages(pages: int) -> None:
    if pages > MAX_PAGES:
        raise Unreadable(f"there are {pages:,} pages, over the limit of {MAX_PAGES:,}: split it")


def check_scanned(pages: int) -> None:
    if pages > MAX_SCANNED_PAGES:
        raise Unreadable(f"the scanned pages are over the limit of {MAX_SCANNED_PAGES}: split it")
