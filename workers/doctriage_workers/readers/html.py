"""HTML as a browser would show it, with nothing run and nothing fetched."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import stacked_grid
from doctriage_workers.readers.limits import MAX_COLUMNS, MAX_DEPTH
from doctriage_workers.readers.text import decode

_UNSEEN = {"head", "script", "style", "template", "iframe", "object", "datalist"}
_BLOCKS = {"address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"}
_BLOCKS |= {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3"}
_BLOCKS |= {"h4", "h5", "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "section"}
_BLOCKS |= {"summary", "table", "td", "th", "tr", "ul", "br", "pre"}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\n\f]+")
_MAX_SPAN = 1_000


def read(data: bytes) -> Content:
    return from_text(decode(data))


def from_text(markup: str) -> Content:
    body = LexborHTMLParser(markup.replace("\r", "")).body
    return Content("\n".join(_lines(body, 0)) if body else "")


def _lines(node: LexborNode, depth: int) -> list[str]:
    parts: list[str] = []
    _write_children(node, parts, depth)
    lines = "".join(parts).replace("\xa0", " ").split("\n")
    return [line.rstrip().removeprefix(" ") for line in lines if line.strip()]


def _write_children(node: LexborNode, parts: list[str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    for child in node.iter(include_text=True):
        if child.is_text_node:
            text = _SPACES.sub(" ", child.text_content or "")
            text = text.lstrip(" ") if parts and parts[-1].endswith((" ", "\n")) else text
            parts += [text] if text else []
        elif child.is_element_node and _is_shown(child):
            edge = ["\n"] if child.tag in _BLOCKS else []
            parts += edge
            if (own := _own_text(child, depth)) is not None:
                parts.append(own)
            else:
                parts += ["- "] if child.tag == "li" else []
                _write_children(child, parts, depth + 1)
            parts += edge


def _is_shown(node: LexborNode) -> bool:
    attributes = node.attributes
    hidden = "hidden" in attributes or _HIDING.search(attributes.get("style") or "")
    return node.tag not in _UNSEEN and not hidden


def _own_text(node: LexborNode, depth: int) -> str | None:
    """The text of an element that is more than its children's."""
    match node.tag:
        case "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            return "\n".join(f" {line}" for line in node.text().split("\n"))
        case "img":
            return f" {_SPACES.sub(' ', node.attributes.get('alt') or '')} "
        case "input":
            return _input(node.attributes)
        case "select":
            chosen = node.css("option[selected]") or node.css("option")[:1]
            return ", ".join(option.text(strip=True) for option in chosen)
        # A table that holds tables only arranges the page.
        case "table" if _is_flat(node):
            captions = [line for caption in node.css("caption") for line in _lines(caption, depth)]
            return "\n".join([*captions, *stacked_grid(_rows(node, depth + 1))])
    return None


def _is_flat(table: LexborNode) -> bool:
    return not any(part.css_first("table") for part in table.iter())


def _input(attributes: dict[str, str | None]) -> str:
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return "[x] " if "checked" in attributes else "[ ] "
    return "" if kind in ("hidden", "password") else attributes.get("value") or ""


def _rows(table: LexborNode, depth: int) -> Iterator[list[list[str]]]:
    """Each row's cells, with an empty one wherever another spans across or down."""
    sections = sorted(filter(_is_shown, table.iter()), key=lambda part: part.tag == "tfoot")
    rows = (row for section in sections for row in section.iter() if row.tag == "tr")
    taken_until: dict[int, int] = {}
    for number, row in enumerate(filter(_is_shown, rows)):
        cells: list[list[str]] = []
        for cell in row.iter():
            if cell.tag in ("td", "th") and _is_shown(cell):
                while taken_until.get(len(cells), 0) > number:
                    cells.append([])
                across = range(len(cells), len(cells) + _span(cell, "colspan"))
                taken_until |= dict.fromkeys(across, number + _span(cell, "rowspan"))
                cells += [_lines(cell, depth), *[[]] * (len(across) - 1)]
                if len(cells) > MAX_COLUMNS:
                    raise Unreadable(f"a table is over the limit of {MAX_COLUMNS:,} columns")
        yield cells


def _span(cell: LexborNode, name: str) -> int:
    written = re.match(r"\s*([0-9]{1,6})", cell.attributes.get(name) or "")
    return min(max(int(written[1]), 1), _MAX_SPAN) if written else 1
