"""XML as an outline of `name: value` lines, with lists of records as grids."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from typing import TypeAlias

from lxml import etree

from doctriage_shared.content import Content
from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.grid import grid
from doctriage_workers.readers.limits import MAX_DEPTH

Element: TypeAlias = etree._Element

_SCHEMA_HINTS = "{http://www.w3.org/2001/XMLSchema-instance}"
_BASE64 = re.compile(r"[A-Za-z0-9+/]{60,}(?: [A-Za-z0-9+/]{60,})*+(?: [A-Za-z0-9+/]*+)?=*")
_INVALID_ENCODING = 81
_LONGEST_VALUE = 1_000
_MAX_RECORD_FIELDS = 100


def read(data: bytes) -> Content:
    from doctriage_workers.readers.invoice_xml import invoice_in

    root = parse(data)
    return Content("\n".join(_outline(root, 0)), embedded=invoice_in(root))


def parse(data: bytes) -> Element:
    """The root, with no entity expanded and nothing fetched."""
    # huge_tree admits the long text of an attached file.
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if getattr(error, "code", None) == _INVALID_ENCODING:
            raise Unreadable(
                "the XML is not in the encoding it declares: save it as UTF-8"
            ) from None
        # The parser's own message quotes the document.
        raise Unreadable(f"the XML is not well formed at line {error.lineno}") from None
    if next(root.iter(etree.Entity), None) is not None:
        raise Unreadable("the XML uses entities, which are never expanded: save it without a DTD")
    return root


def name_of(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2]


def _outline(element: Element, depth: int) -> Iterator[str]:
    if depth > MAX_DEPTH:
        raise RecursionError
    indent = " " * depth
    is_prose = any(child.tail and child.tail.strip() for child in element)
    text = _tidy("".join(map(str, element.itertext())) if is_prose else element.text)
    yield f"{indent}{name_of(element)}: {text}".rstrip()
    for name, value in _attributes(element).items():
        yield f"{indent} {name}: {value}"
    for name, run in groupby(() if is_prose else element, name_of):
        children = list(run)
        if table := _table(children):
            yield f"{indent} {name}:"
            yield from table
        else:
            for child in children:
                yield from _outline(child, depth + 1)


def _table(elements: list[Element]) -> list[str] | None:
    """Several elements that each hold only single values, as a grid."""
    if len(elements) < 2:
        return None
    records = []
    for element in elements:
        if (record := _record(element)) is None:
            return None
        records.append(record)
    tags = list(dict.fromkeys(chain.from_iterable(records)))
    if not 1 < len(tags) <= _MAX_RECORD_FIELDS:
        return None
    names = [tag.rpartition("}")[2] for tag in tags]
    return grid([names, *([record.get(tag, "") for tag in tags] for record in records)])


def _record(element: Element) -> dict[str, str] | None:
    if (own := element.text) and not own.isspace():
        return None
    record = _attributes(element) if element.keys() else {}
    for field in element:
        tag, text, tail = field.tag, field.text or "", field.tail
        if len(field) or field.keys() or tag in record or (tail and not tail.isspace()):
            return None
        record[tag] = text if len(text) <= _LONGEST_VALUE else _tidy(text)
    return record


def _attributes(element: Element) -> dict[str, str]:
    return {
        str(name).rpartition("}")[2]: _tidy(str(value))
        for name, value in element.items()
        if not str(name).startswith(_SCHEMA_HINTS)
    }


def _tidy(text: str | None) -> str:
    text = " ".join((text or "").split())
    return "[encoded data]" if len(text) > _LONGEST_VALUE and _BASE64.fullmatch(text) else text
