"""HTML as a browser would show it, with nothing run and nothing fetched."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import stacked_grid
from doctriage_workers.readers.limits import MAX_COLUMNS, MAX_DEPTH
from doctriage_workers.readers.text import decode

_UNSEEN = "script, style, template, iframe, object, datalist, [hidden]"
_BLOCKS = {"address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"}
_BLOCKS |= {"dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3"}
_BLOCKS |= {"h4", "h5", "h6", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "section"}
_BLOCKS |= {"summary", "table", "td", "th", "tr", "ul", "br", "pre"}
_AROUND = dict.fromkeys(_BLOCKS, ("\n", "\n"))
_AROUND |= {"li": ("\n- ", "\n")} | dict.fromkeys(("s", "del", "strike"), (" ~~", "~~ "))
_WITH_OWN_TEXT = {"pre", "img", "input", "select", "table"}
_SPANS = ("colspan", "rowspan")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\n\f]+")
_CONTAINER = re.compile(r"<(/?)(?:div|[oud]l|section|article|blockquote|center)\b", re.IGNORECASE)
_MOST_UNCLOSED = 10_000
_MAX_SPAN = 1_000


def read(data: bytes) -> Content:
    return from_text(decode(data))


def from_text(markup: str) -> Content:
    # The parser takes quadratic time over elements that are never closed.
    edges = _CONTAINER.findall(markup)
    if len(edges) - 2 * edges.count("/") > _MOST_UNCLOSED:
        raise RecursionError
    body = LexborHTMLParser(markup.replace("\r", "")).body
    if body is None:
        return Content("")
    styled = [node for node in body.css("[style]") if _HIDING.search(node.attrs["style"] or "")]
    for node in (*body.css(_UNSEEN), *styled):
        # A page that hides all of itself shows itself once it has loaded.
        if node.tag != "body":
            node.decompose(recursive=False)
    return Content("\n".join(_lines(body, 0)))


def _lines(node: LexborNode, depth: int) -> list[str]:
    first = node.first_child
    if first is not None and first.is_text_node and first.next is None:
        text = " ".join((first.text_content or "").split())
        return [text] if text else []
    parts: list[str] = []
    _write_children(node, parts, depth)
    lines = "".join(parts).replace("\xa0", " ").split("\n")
    return [line.rstrip().removeprefix(" ") for line in lines if line.strip()]


def _write_children(node: LexborNode, parts: list[str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    for child in node.iter(include_text=True):
        tag = child.tag or ""
        if tag == "-text":
            text = child.text_content or ""
            if "  " in text or not text.isprintable():
                text = _SPACES.sub(" ", text)
            if text := text.lstrip(" ") if parts and parts[-1][-1] in " \n" else text:
                parts.append(text)
            continue
        if not child.is_element_node:
            continue
        opening, closing = _AROUND.get(tag, ("", ""))
        if opening or (parts and parts[-1][-1].isdigit() and _is_set_apart(child, node)):
            parts.append(opening or " ")
        if tag not in _WITH_OWN_TEXT:
            _write_children(child, parts, depth + 1)
        elif own := _own_text(child, depth):
            parts.append(own)
        if closing:
            parts.append(closing)


def _is_set_apart(node: LexborNode, parent: LexborNode) -> bool:
    """Whether it begins a figure of its own, such as raised cents or a column made by a style."""
    styles = f"{node.attrs.get('style')} {parent.attrs.get('style')}"
    is_styled = node.tag == "sup" or "class" in node.attrs or "display" in styles
    return is_styled and node.text()[:1].isdigit()


def _own_text(node: LexborNode, depth: int) -> str:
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
    captions = (part for part in node.iter() if part.tag == "caption")
    above = [line for caption in captions for line in _lines(caption, depth + 1)]
    return "\n".join([*above, *stacked_grid(_rows(node, depth + 1))])


def _input(attributes: dict[str, str | None]) -> str:
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return "[x] " if "checked" in attributes else "[ ] "
    return "" if kind in ("hidden", "password") else attributes.get("value") or ""


def _rows(table: LexborNode, depth: int) -> Iterator[list[list[str]]]:
    """Each row's cells, with an empty one wherever another spans across or down."""
    sections = sorted(table.iter(), key=lambda part: part.tag == "tfoot")
    rows = (row for section in sections for row in section.iter() if row.tag == "tr")
    taken_until: dict[int, int] = {}
    for number, row in enumerate(rows):
        cells: list[list[str]] = []
        for cell in row.iter():
            if cell.tag not in ("td", "th"):
                continue
            while taken_until and taken_until.get(len(cells), 0) > number:
                cells.append([])
            cells.append(_lines(cell, depth))
            if (attributes := cell.attributes) and not attributes.keys().isdisjoint(_SPANS):
                wide, deep = (_span(attributes.get(name)) for name in _SPANS)
                across = range(len(cells) - 1, len(cells) - 1 + wide)
                taken_until |= dict.fromkeys(across, number + deep)
                cells += [[]] * (wide - 1)
            if len(cells) > MAX_COLUMNS:
                raise Unreadable(f"a table is over the limit of {MAX_COLUMNS:,} columns")
        yield cells


def _span(value: str | None) -> int:
    written = re.match(r"\s*([0-9]{1,6})", value or "")
    return min(max(int(written[1]), 1), _MAX_SPAN) if written else 1
