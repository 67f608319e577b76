import base64

import pytest
from PIL import Image

from doctriage_shared.errors import Unreadable
from doctriage_workers.readers.formats import read, render
from tests.unit.readers.samples import ROWS, cells, email, ink_is_boxed, lines, pdf, saved, table

HEAD = "From: Müller <sales@example.com>\nSubject: Invoice 17\n\n"


@pytest.mark.parametrize("format", [".eml", ""])
def test_an_email_is_its_headers_body_and_attachments(format):
    content = read(bytes(email(("rows.csv", b"a;b\n1;2"), body="Grüße")), format)
    assert content.text == HEAD + "Grüße\n\nAttachment: rows.csv\n| a | b |\n| 1 | 2 |"


def test_the_pages_of_attachments_are_the_emails_pages():
    data = bytes(email(("a.pdf", pdf(lines("Cover"))), ("c.txt", b"Note"), ("b", pdf(table))))
    content = read(data, ".eml")
    assert cells(content)[-3:] == ROWS
    assert content.text.index("Note") < content.pages[0].start
    assert ink_is_boxed(content, *render(data, ".eml", [(1, 0)]), page=1)


def test_only_the_richest_form_of_the_body_is_read_and_its_logo_is_not():
    message = email(body="See the HTML version.")
    message.add_alternative("<table><tr><td>Total<td>5 €</table>", "html", charset="cp1252")
    logo = saved(Image.new("L", (90, 30)), "PNG")
    message.get_payload()[1].add_related(logo, "image", "png", cid="<logo>")
    assert read(bytes(message), ".eml").text == HEAD + "| Total | 5 € |"


def test_a_forwarded_email_is_opened():
    message = email(body="Forwarded.")
    message.add_attachment(email(("a.pdf", pdf(table))))
    assert cells(read(bytes(message), ".eml"))[-3:] == ROWS


def nested(depth):
    return bytes(email(("inner.eml", nested(depth - 1))) if depth else email())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: email(("a.pdf", pdf(table, encrypt="x"))), "attachment a.pdf: .* password"),
        (lambda: bytes(email(("a.txt", b"row\n" * 99)))[:-200], "cut off"),
        (lambda: email(*[("a.txt", b"a")] * 101), "100 attachments"),
        (lambda: nested(6), "over 5 deep"),
        (lambda: email(("a.pdf", b"")), "attachment a.pdf: the file is empty"),
    ],
)
def test_an_email_that_cannot_be_read_whole_fails_with_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read(bytes(make()), ".eml")


def test_an_odd_address_does_not_cost_the_email():
    assert read(b"From: x@\nTo: <a@b>, :;@\n\nTotal 5", ".eml").text.endswith(":;@\n\nTotal 5")


def test_a_body_that_is_said_to_be_latin_1_keeps_its_euro_sign():
    data = b"Subject: x\nContent-Type: text/plain; charset=iso-8859-1\n\n5 \x80"
    assert read(data, ".eml").text.endswith("5 €")


def test_the_plain_body_is_read_if_the_html_one_has_no_text():
    message = email(body="Total 5")
    message.add_alternative("<img src='cid:all'>", "html")
    assert read(bytes(message), ".eml").text == HEAD + "Total 5"


def test_a_forwarded_email_in_base64_is_opened():
    head = b"Subject: Fwd\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    inner = base64.encodebytes(bytes(email(("Grüße.pdf", pdf(table)))))
    assert cells(read(head + inner, ".eml"))[-4:] == [("Attachment: Grüße.pdf",), *ROWS]


def test_an_attached_icon_needs_no_ocr():
    icon = saved(Image.new("L", (48, 48)), "PNG")
    assert read(bytes(email(("icon.png", icon))), ".eml").pages == ()


def test_old_mac_line_ends_in_a_body_are_line_feeds():
    assert read(b"Subject: x\r\ra\rb", ".eml").text.endswith("a\nb")
