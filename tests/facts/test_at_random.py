"""Whatever a page holds, extraction gives rows that can be stored."""

import random

import pyarrow as pa
from facts.made import laid_out, typed

from sail_pdf.facts.fields import parse_own_fields
from sail_pdf.facts.rows import field_rows, value_rows
from sail_pdf.functions.extracting import FIELDS, VALUES

PIECES = [
    *(
        "",
        "",
        "Total",
        "Subtotal",
        "VAT 20%",
        "Cash",
        "Change",
        "Net",
        "Balance",
        "Qty",
        "Amount",
        "Revenue:",
        "of",
        "and",
    ),
    *(
        "INVOICE",
        "Invoice no.",
        "Date:",
        "Due",
        "Bill to:",
        "From",
        "Oars Ltd",
        "İß ﬁ",
        "Währung",
        "(in millions)",
        ":",
    ),
    *(
        "2024",
        "2023",
        "1",
        "0",
        "0.00",
        "1.50",
        "3.00",
        "1,234",
        "1.234,50",
        "(7)",
        "(1",
        ")",
        "%",
        "5 %",
        "$",
        "€",
        "EUR",
    ),
    *(
        "—",
        "*",
        "¹",
        "12,-",
        "9" * 17,
        "9" * 17 + "." + "9" * 20,
        "03/04/2025",
        "31 May 2024",
        "7 DR",
        "£5m",
        "١٢",
        "...",
    ),
]


def test_random_pages_give_rows_that_fit_their_columns():
    rng, own = random.Random(0), parse_own_fields(["a=Due:date", "b=Net:amount", "c=From", "d=Oars:iban", "e=#:vat"])
    values = sure = 0
    for _ in range(150):
        width = rng.randint(2, 5)
        rows = [rng.choices(PIECES, k=width) for _ in range(rng.randint(1, 9))]
        table = rng.choice(["", "#"]) + "\n".join("|".join(row) for row in rows)
        text = "\n".join(rng.choice([" ", "   "]).join(row) for row in rows)
        for page in (
            laid_out(rng.choice(["INVOICE", "In thousands"]), table),
            typed(text, score=rng.choice([None, 0.9])),
        ):
            values += pa.Table.from_pylist(list(value_rows([page])), VALUES).num_rows
            sure += sum(pa.Table.from_pylist(list(field_rows([page], own)), FIELDS)["sure"].to_pylist())
    assert values > 300 and sure > 10
