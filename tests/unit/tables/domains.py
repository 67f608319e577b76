"""Kinds of table to generate: their fields, the headings that senders give them, and values."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

FIRST = ("Ana", "Boris", "Chen", "Dara", "Emil", "Farah", "Gus", "Hana", "Ivo", "Jun", "Kira")
LAST = ("Abbot", "Bauer", "Costa", "Diaz", "Evans", "Fuchs", "Grant", "Haas", "Ito", "Klein")
STATES = ("Alabama", "Arizona", "Georgia", "Iowa", "Maine", "New Mexico", "North Dakota", "Ohio")
GOODS = ("Steel bracket", "Copper pipe 15 mm", "Oak shelf", "LED bulb E27", "Wall anchor")
GOODS += ("Cable reel 50 m", "Door hinge", "Work lamp", "Service visit", "Floor tile 30x30")
DETAILS = ("with mounting screws and washers", "for outdoor use in wet rooms", "packed in twelves")
EVENTS = ("hail damage to roof and hood", "reversed into a parked van at the depot")
EVENTS += ("load shifted on a bend", "mirror torn off in a narrow lane while passing a bus")
SHOPS = ("Corner Bakery", "Hill Pharmacy", "Metro Fuel 204", "Total Fitness Club", "City Water")


class Column(NamedTuple):
    """`key` is "" for a column that the schema does not ask for."""

    key: str
    kind: str
    headings: str
    make: Callable
    sparse: float = 0.0
    adds: bool = False


class Domain(NamedTuple):
    name: str
    columns: list[Column]
    group: Column | None = None
    sums: tuple[str, ...] = ()


def person(rng, row):
    return f"{rng.choice(FIRST)} {rng.choice(LAST)}"


def day(rng, row):
    return date(2024, 1, 1) + timedelta(rng.randrange(600))


def money(most):
    return lambda rng, row: round(rng.uniform(1, most), 2)


def code(pattern):
    signs = {"9": "0123456789", "A": "ABCDEFGHJKLMNPRSTUVWXYZ"}
    return lambda rng, row: "".join(rng.choice(signs.get(c, c)) for c in pattern)


def one_of(*values):
    return lambda rng, row: rng.choice(values)


def goods(rng, row):
    text = rng.choice(GOODS)
    return f"{text} {rng.choice(DETAILS)}" if rng.random() < 0.35 else text


def whole(least, most):
    return lambda rng, row: rng.randint(least, most)


def balance(rng, row):
    return round(row["before"].get("balance", 9000) + (row["credit"] or 0) - (row["debit"] or 0), 2)


C = Column
DOMAINS = [
    Domain(
        "invoice",
        [
            C("", "string", "Item no.|SKU|Art.-Nr.|Réf.|Código", code("AA-9999")),
            C("description", "string", "Description|Item|Bezeichnung|Désignation|Concepto", goods),
            C(
                "quantity",
                "integer",
                "Qty|Units|Menge|Qté|Cant.",
                whole(1, 40),
            ),
            C("", "string", "UoM|Unit|Einheit|Unité|Ud.", one_of("pcs", "box", "h")),
            C("unit_price", "number", "Unit price|Rate|Einzelpreis|P.U. HT|Precio", money(900)),
            C("", "string", "VAT %|Tax|MwSt.|TVA|IVA", one_of("19%", "7%")),
            C(
                "amount",
                "number",
                "Amount|Line total|Gesamt|Montant HT|Importe",
                lambda _, row: round(row["quantity"] * row["unit_price"], 2),
                adds=True,
            ),
        ],
    ),
    Domain(
        "vehicles",
        [
            C("vehicle_number", "string", "Veh #|Unit No.|Vehicle ID", code("9999")),
            C("plate_number", "string", "Plate|License Plate|Tag No.", code("AAA9999"), 0.4),
            C("year", "integer", "Year|Yr|Model Year", whole(1999, 2025)),
            C("make", "string", "Make|Manufacturer|Mfr.", one_of("Volvo", "Mack", "Great Lakes")),
            C("model", "string", "Model", one_of("VNL", "579", "T680", "Dry Van", "Anthem")),
            C("", "string", "VIN|Serial No.", code("9AAAA99A9AA999999")),
            C("body_type", "string", "Body Type|Body|Body Style", one_of("Tractor", "Trailer")),
            C("", "number", "Stated Value|Cost New", money(90000), 0.3),
        ],
    ),
    Domain(
        "mileage",
        [
            C("state", "string", "State|Jurisdiction|Juris.", one_of(*STATES)),
            C("taxable_miles", "number", "Taxable Miles|Taxable|Txbl Mi", money(7000), adds=True),
            C("exempt_miles", "number", "Exempt Miles|Exempt|Off-road", money(90), adds=True),
            C(
                "total_miles",
                "number",
                "Total Miles|Total|Total Distance",
                lambda _, row: round(row["taxable_miles"] + row["exempt_miles"], 2),
                adds=True,
            ),
            C("", "string", "Flag|Chk", one_of("R", "E"), 0.7),
        ],
        C("vehicle", "string", "Unit|Vehicle|Truck No.", code("999")),
    ),
    Domain(
        "claims",
        [
            C("claim_number", "string", "Claim Number|Claim #|File No.", code("A999-99999")),
            C("claimant", "string", "Claimant|Claimant Name", person),
            C("date_of_loss", "date", "Date of Loss|DOL|Accident Date", day),
            C("date_closed", "date", "Date Closed|Closed|Close Dt", day, 0.5),
            C(
                "claim_status",
                "string",
                "Status|Claim Status",
                one_of("Open", "Closed", "Reopened"),
            ),
            C("adjuster", "string", "Adjuster|Examiner|Handler", person),
            C("description", "string", "Description|Loss Description|Details", one_of(*EVENTS)),
            C("claim_paid", "number", "Paid|Total Paid|Payments", money(40000), adds=True),
            C("claim_reserves", "number", "Reserve|Outstanding|Reserves", money(9000), adds=True),
        ],
        C("policy_number", "string", "Policy No.|Policy Number|Policy", code("AA9999999")),
    ),
    Domain(
        "statement",
        [
            C("date", "date", "Date|Posting Date|Buchungstag|Fecha", day),
            C(
                "description",
                "string",
                "Description|Details|Verwendungszweck|Concepto",
                one_of(*SHOPS),
            ),
            C("", "string", "Ref|Reference|Beleg|Referencia", code("A9999999"), 0.2),
            C("debit", "number", "Debit|Paid out|Soll|Cargo", money(400), 0.3, True),
            C(
                "credit",
                "number",
                "Credit|Paid in|Haben|Abono",
                lambda rng, row: None if row["debit"] else money(900)(rng, row),
                adds=True,
            ),
            C("balance", "number", "Balance|Balance|Saldo|Saldo", balance),
        ],
        sums=(
            "previous(rows.balance) + optional(rows.credit) - optional(rows.debit) = rows.balance",
        ),
    ),
    Domain(
        "prices",
        [
            C("sku", "string", "SKU|Part No.|Artikelnummer|Code", code("AA999-9")),
            C("product_name", "string", "Product|Description|Bezeichnung|Article", goods),
            C("", "string", "Pack|Pack size|VPE|Colisage", one_of("10", "25", "100")),
            C("price", "number", "Price|List Price|Preis|Prix", money(300)),
        ],
        C(
            "category",
            "string",
            "Category|Group|Warengruppe|Famille",
            one_of("Fixings", "Lighting", "Garden tools", "Plumbing"),
        ),
    ),
    Domain(
        "drivers",
        [
            C("driver_name", "string", "Driver|Name|Operator Name", person),
            C("date_of_birth", "date", "DOB|Birth Date|Born", day),
            C("license_number", "string", "License No.|DL #|Lic. Number", code("A99999999")),
            C("license_state", "string", "State|Lic. St|Issuing State", one_of("OH", "TX", "PA")),
            C("date_hired", "date", "Hired|Hire Date|Start Date", day, 0.3),
            C("", "string", "Class|CDL Class", one_of("A", "B")),
            C(
                "years_experience",
                "integer",
                "Yrs Exp|Experience|Years Driving",
                whole(1, 30),
                0.2,
            ),
        ],
    ),
    Domain(
        "fuel",
        [
            C("jurisdiction", "string", "Jurisdiction|State|Jur", one_of(*STATES)),
            C(
                "total_miles",
                "integer",
                "Total Miles|Distance|Miles",
                whole(10, 9000),
                adds=True,
            ),
            C(
                "taxable_gallons",
                "number",
                "Taxable Gallons|Txbl Gal|Gallons Used",
                money(900),
                adds=True,
            ),
            C(
                "tax_paid_gallons",
                "number",
                "Tax Paid Gallons|Tax-Pd Gal|Gallons Bought",
                money(900),
                adds=True,
            ),
            C("tax_rate", "number", "Tax Rate|Rate|Rate per Gal", money(2)),
            C(
                "tax_due",
                "number",
                "Tax Due|Tax|Tax Owed",
                lambda rng, _: round(rng.uniform(-90, 300), 2),
                adds=True,
            ),
            C("", "number", "Interest|Penalty", money(9), 0.6),
        ],
        C("fuel_type", "string", "Fuel Type|Fuel", one_of("Diesel", "Gasoline", "Propane")),
    ),
    Domain(
        "timesheet",
        [
            C("work_date", "date", "Date|Day|Datum", day),
            C("project_code", "string", "Project|Job No.|Projekt", code("P-9999")),
            C("task", "string", "Task|Work done|Tätigkeit", goods),
            C("hours", "number", "Hours|Hrs|Stunden", money(9), adds=True),
            C("hourly_rate", "number", "Rate|Per hour|Stundensatz", money(120)),
            C(
                "cost",
                "number",
                "Cost|Charge|Kosten",
                lambda _, row: round(row["hours"] * row["hourly_rate"], 2),
                adds=True,
            ),
        ],
        C("employee", "string", "Employee|Staff member|Mitarbeiter", person),
    ),
    Domain(
        "rent roll",
        [
            C("suite", "string", "Suite|Apt|Ste. No.", code("99A")),
            C("tenant_name", "string", "Tenant|Resident|Lessee Name", person),
            C("area_sqft", "integer", "Area|Sq Ft|Size (sqft)", whole(300, 2400)),
            C("lease_start", "date", "Lease Start|From|Move In", day),
            C("lease_end", "date", "Lease End|To|Expires", day, 0.2),
            C("monthly_rent", "number", "Rent|Monthly Rent|Base Rent", money(4000), adds=True),
            C("", "number", "Deposit|Security", money(3000), 0.3),
        ],
        C(
            "building",
            "string",
            "Building|Property|Bldg",
            one_of("Elm Court", "Mill House", "Quay 9"),
        ),
    ),
    Domain(
        "receivables",
        [
            C("invoice_number", "string", "Invoice|Inv. No.|Beleg-Nr.", code("A-99999")),
            C("invoice_date", "date", "Date|Inv. Date|Belegdatum", day),
            C("due_date", "date", "Due|Due Date|Fällig am", day),
            C("", "string", "Terms|Cond.|Ziel", one_of("Net 30", "Net 60", "COD")),
            C("days_overdue", "integer", "Days Overdue|Days Late|Tage", whole(1, 200), 0.4),
            C("open_amount", "number", "Open Amount|Balance|Offen", money(20000), adds=True),
        ],
        C("customer", "string", "Customer|Client|Kunde", one_of(*SHOPS[:2], "Lake Books")),
    ),
    Domain(
        "shipments",
        [
            C("tracking_number", "string", "Tracking No.|AWB|Consignment", code("AA999999999")),
            C("ship_date", "date", "Ship Date|Shipped|Pickup Date", day),
            C("recipient", "string", "Recipient|Ship To|Consignee", person),
            C("destination", "string", "Destination|Dest.|Deliver to", one_of(*STATES)),
            C("", "string", "Zone|Service", one_of("A2", "B1", "EXP")),
            C("pieces", "integer", "Pieces|Pcs|Packages", whole(1, 12)),
            C("weight_kg", "number", "Weight (kg)|Wt|Kg", money(300), adds=True),
            C("freight_charge", "number", "Freight|Charge|Freight Cost", money(900), adds=True),
        ],
    ),
]

# Nothing was tuned on these. Once one has guided a change, move it up and write another.
HELD_BACK = [
    Domain(
        "assets",
        [
            C("asset_tag", "string", "Asset Tag|Tag #|Inventory No.", code("AA-99999")),
            C("asset_name", "string", "Asset|Description|Item", goods),
            C("date_acquired", "date", "Acquired|Purchase Date|In Service", day),
            C("", "string", "Method|Basis", one_of("SL", "DDB")),
            C("useful_life", "integer", "Life|Useful Life|Life (yrs)", whole(3, 20)),
            C("original_cost", "number", "Cost|Original Cost|Acq. Cost", money(9000), adds=True),
            C("book_value", "number", "Book Value|NBV|Net Value", money(5000), adds=True),
        ],
        C("department", "string", "Department|Dept.|Cost centre", one_of("Stores", "Yard", "Lab")),
    ),
    Domain(
        "payroll",
        [
            C("employee_id", "string", "Emp #|Employee ID|Pers.-Nr.", code("99999")),
            C("employee_name", "string", "Name|Employee|Mitarbeiter", person),
            C("regular_hours", "number", "Reg Hrs|Regular Hours|Stunden", money(170), adds=True),
            C("overtime_hours", "number", "OT Hrs|Overtime|Überstunden", money(20), 0.5, True),
            C("gross_pay", "number", "Gross|Gross Pay|Brutto", money(6000), adds=True),
            C("", "number", "Deductions|Withheld|Abzüge", money(900)),
            C("net_pay", "number", "Net|Net Pay|Netto", money(5000), adds=True),
        ],
    ),
    Domain(
        "premises",
        [
            C("location_number", "string", "Loc #|Location No.|Prem. No.", code("999")),
            C("city", "string", "City|Town", one_of("Northfield", "Port Elm", "Ashby")),
            C("state", "string", "State|St", one_of("OH", "TX", "PA")),
            C("year_built", "integer", "Year Built|Built|Yr Blt", whole(1950, 2020), 0.2),
            C(
                "construction",
                "string",
                "Construction|Const.|Constr. Type",
                one_of("Frame", "Brick"),
            ),
            C(
                "building_limit",
                "number",
                "Building|Bldg Limit|Building Value",
                money(900000),
                adds=True,
            ),
            C(
                "contents_limit",
                "number",
                "Contents|BPP Limit|Contents Value",
                money(90000),
                0.3,
                True,
            ),
        ],
    ),
]
