"""Small files of each kind, made as the tests need them."""

import io
from email.message import EmailMessage

import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

ROWS = [
    ("Description", "Quantity", "Amount"),
    ("Oak shelf", "2", "80.00"),
    ("Brass hinge", "12", "20.00"),
]


def pdf(*pages, size=(400, 300), **options):
    """Each page is a function that draws on a canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=size, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lines(*texts):
    def draw(canvas):
        for number, text in enumerate(texts):
            canvas.drawString(30, 270 - 18 * number, text)

    return draw


def table(canvas):
    """Drawn column by column from the right, so that only positions give the order."""
    for column, x in reversed(list(enumerate((30, 190, 300)))):
        for number, row in enumerate(ROWS):
            canvas.drawString(x, 250 - 18 * number, row[column])


def picture(draw=table):
    return pdfium.PdfDocument(pdf(draw))[0].render(scale=1.5).to_pil().convert("RGB")


def scan(canvas):
    canvas.drawImage(ImageReader(picture()), 0, 0, 400, 300)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def changed(data, change):
    document = pdfium.PdfDocument(data)
    change(document)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def with_attachment(data, name, attached):
    return changed(data, lambda document: document.new_attachment(name).set_data(attached))


def email(*attachments, body="Please find it attached."):
    message = EmailMessage()
    message["From"] = "Müller <sales@example.com>"
    message["Subject"] = "Invoice 17"
    message.set_content(body)
    for name, data in attachments:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def cells(content):
    return [tuple(piece.text for piece in line.segments) for line in content.lines if line.text]


def ink_is_boxed(content, jpeg, page=0):
    """Whether the picture has ink in every word's box, and none outside them."""
    image = Image.open(io.BytesIO(jpeg)).convert("L")
    scale = image.width / content.pages[page].width
    words = [
        word for line in content.lines if line.page == page and line.boxes for word in line.words
    ]
    boxes = [[round(edge * scale) for edge in word[2:]] for word in words]
    inked = all(image.crop(box).getextrema()[0] < 128 for box in boxes)
    slack = round(4 * scale)
    for left, top, right, bottom in boxes:
        image.paste(255, (left - slack, top - slack, right + slack, bottom + slack))
    return inked and image.getextrema()[0] > 128


def cii(total="119.00", version=2):
    """A CII invoice, with the element names of ZUGFeRD 2 or of ZUGFeRD 1."""
    new = version == 2
    root = "CrossIndustryInvoice" if new else "CrossIndustryDocument"
    document = "ExchangedDocument" if new else "HeaderExchangedDocument"
    trade = ("" if new else "Specified") + "SupplyChainTradeTransaction"
    header = "ApplicableHeaderTrade" if new else "ApplicableSupplyChainTrade"
    line = "SpecifiedLineTrade" if new else "SpecifiedSupplyChainTrade"
    sums = f"SpecifiedTradeSettlement{'Header' if new else ''}MonetarySummation"
    line_sums = f"SpecifiedTradeSettlement{'Line' if new else ''}MonetarySummation"
    order = "IssuerAssignedID" if new else "ID"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <{root} xmlns="urn:un:unece:uncefact:data:standard:{root}:100">
    <{document}><ID>R-17</ID>
      <IssueDateTime><DateTimeString format="102">20240315</DateTimeString></IssueDateTime>
    </{document}>
    <{trade}>
      <IncludedSupplyChainTradeLineItem><Note>Only a note</Note></IncludedSupplyChainTradeLineItem>
      <IncludedSupplyChainTradeLineItem>
        <SpecifiedTradeProduct><Name>Oak shelf</Name></SpecifiedTradeProduct>
        <{line}Agreement><NetPriceProductTradePrice><ChargeAmount>50.000</ChargeAmount>
          </NetPriceProductTradePrice></{line}Agreement>
        <{line}Delivery><BilledQuantity>2</BilledQuantity></{line}Delivery>
        <{line}Settlement><{line_sums}><LineTotalAmount>100</LineTotalAmount></{line_sums}>
          </{line}Settlement>
      </IncludedSupplyChainTradeLineItem>
      <{header}Agreement>
        <SellerTradeParty><Name>Holzwerk GmbH</Name>
          <SpecifiedTaxRegistration><ID schemeID="FC">201/113/1</ID></SpecifiedTaxRegistration>
          <SpecifiedTaxRegistration><ID schemeID="VA">DE123456789</ID></SpecifiedTaxRegistration>
        </SellerTradeParty>
        <BuyerOrderReferencedDocument><{order}>PO-5</{order}></BuyerOrderReferencedDocument>
      </{header}Agreement>
      <{header}Settlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
        <SpecifiedTradeSettlementPaymentMeans><PayeePartyCreditorFinancialAccount>
          <IBANID>DE89370400440532013000</IBANID>
        </PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans>
        <SpecifiedTradePaymentTerms>
          <DueDateDateTime><DateTimeString>20240414</DateTimeString></DueDateDateTime>
        </SpecifiedTradePaymentTerms>
        <{sums}><TaxBasisTotalAmount>100.00</TaxBasisTotalAmount>
          <TaxTotalAmount currencyID="SEK">210.00</TaxTotalAmount>
          <TaxTotalAmount currencyID="EUR">19.00</TaxTotalAmount>
          <GrandTotalAmount>{total}</GrandTotalAmount></{sums}>
      </{header}Settlement>
    </{trade}></{root}>""".encode()


def ubl(root="Invoice"):
    quantity = "InvoicedQuantity" if root == "Invoice" else "CreditedQuantity"
    due = "<DueDate>2024-04-14</DueDate>" if root == "Invoice" else ""
    return f"""<{root} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{root}-2">
    <ID>R-17</ID><IssueDate>2024-03-15</IssueDate>{due}
    <DocumentCurrencyCode>EUR</DocumentCurrencyCode><OrderReference><ID>PO-5</ID></OrderReference>
    <AccountingSupplierParty><Party><PartyName><Name>Shelves4U</Name></PartyName>
      <PartyTaxScheme><CompanyID>DE123456789</CompanyID></PartyTaxScheme>
      <PartyLegalEntity><RegistrationName>Holzwerk GmbH</RegistrationName></PartyLegalEntity>
    </Party></AccountingSupplierParty>
    <PaymentMeans>{"" if due else "<PaymentDueDate>2024-04-14</PaymentDueDate>"}
      <PayeeFinancialAccount><ID>DE89370400440532013000</ID></PayeeFinancialAccount></PaymentMeans>
    <TaxTotal><TaxAmount currencyID="SEK">210</TaxAmount></TaxTotal>
    <TaxTotal><TaxAmount currencyID="EUR">19</TaxAmount></TaxTotal>
    <LegalMonetaryTotal><TaxExclusiveAmount>100</TaxExclusiveAmount>
      <TaxInclusiveAmount>119</TaxInclusiveAmount></LegalMonetaryTotal>
    <{root}Line><{quantity}>2</{quantity}><LineExtensionAmount>100</LineExtensionAmount>
      <Item><Name>Oak shelf</Name></Item><Price><PriceAmount>50</PriceAmount></Price></{root}Line>
    </{root}>""".encode()
