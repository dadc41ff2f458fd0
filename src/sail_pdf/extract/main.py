"""The command sail-pdf-extract."""

import argparse
import posixpath
import tempfile
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

import sail_pdf
from sail_pdf.core.cli.command import add_engine_arguments, run_command, with_display
from sail_pdf.core.cli.console import print_table, say
from sail_pdf.facts.own_fields import TYPES

from .api import FieldsSummary, ValuesSummary, write_fields, write_values
from .formats import json_lines

__all__ = ["main"]

CONFLICTS_LISTED = 10
TOTAL_A_COLUMN = """
    SELECT path, count(*) AS items, CAST(sum(number * scale) AS DECIMAL(12, 2)) AS amount
    FROM {values} WHERE NOT is_total AND element_at(column_labels, -1) IN ('Amount', 'Betrag', 'Montant')
    GROUP BY path ORDER BY path
"""


def print_json(rows: pa.Table) -> None:
    for line in json_lines(rows):
        print(line)


def with_cents(amount: Decimal) -> str:
    """A few currencies have three decimal places."""
    return f"{amount:,.2f}" if amount == round(amount, 2) else f"{amount:,.3f}"


def print_values_summary(summary: ValuesSummary) -> None:
    print(f"Documents: {summary.documents:,}\n")
    print_table(["check", "values", "ambiguous"], summary.checks)
    if summary.conflicts:
        print(f"Tables whose sums disagree: {len({(each.path, each.table) for each in summary.conflicts}):,}\n")
        print_table(["path", "page", "table", "values"], summary.conflicts[:CONFLICTS_LISTED])


def print_fields_summary(summary: FieldsSummary) -> None:
    print(f"Documents: {summary.documents:,}\n")
    print_table(["field", "found", "sure"], summary.fields)
    print_sums(summary)


def print_sums(summary: FieldsSummary) -> None:
    sums = [
        (each.currency or "unknown", "yes" if each.sure else "no", each.invoices, with_cents(each.total))
        for each in summary.sums
    ]
    if sums:
        print_table(["currency", "sure", "invoices", "total"], sums)


def run(options: argparse.Namespace) -> None:
    keywords = vars(options).copy()
    kind, as_json = keywords.pop("kind"), keywords.pop("json")
    keywords["on_rows"] = print_json if as_json else None
    if kind == "values":
        values = with_display(write_values, **keywords)
        if not as_json:
            print_values_summary(values)
    else:
        fields = with_display(write_fields, **keywords)
        if not as_json:
            print_fields_summary(fields)
    if not (as_json or options.out or options.csv or options.xlsx):
        say(f"Nothing was written. For the {kind} themselves, add --out, --json, --csv or --xlsx.")


def demo() -> None:
    from .demo import write_samples  # fpdf is slow to import

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, sail_pdf.local_spark() as spark:
        pages, values = Path(folder, "pages"), Path(folder, "values")
        sail_pdf.write_pages(write_samples(Path(folder, "invoices")), pages, ocr="never", workers=1, spark=spark)
        found: list[pa.Table] = []
        summary = write_fields(pages, field="order=Your order,Bestellung", on_rows=found.append, spark=spark)
        print_sample_fields(pa.concat_tables(found))
        print_sums(summary)
        write_values(pages, values, spark=spark)
        spark.read.parquet(values.as_posix()).createOrReplaceTempView("figures")
        sums = spark.sql(TOTAL_A_COLUMN.format(values="figures")).collect()
        print_table(["file", "items", "amount"], [(posixpath.basename(row.path), *row[1:]) for row in sums])


def print_sample_fields(fields: pa.Table) -> None:
    """A column for each file. A doubt is marked with "?", and given beneath."""
    rows = [row | {"file": posixpath.basename(row["path"])} for row in fields.to_pylist()]
    files, names = (list(dict.fromkeys(row[key] for row in rows)) for key in ("file", "name"))
    shown = {(row["name"], row["file"]): row["value"] + ("" if row["sure"] else " ?") for row in rows if row["value"]}
    print_table(["field", *files], [(name, *(shown.get((name, file), "-") for file in files)) for name in names])
    doubts = [(row["file"], row["name"], row["why"]) for row in rows if row["value"] and not row["sure"]]
    print_table(["file", "field", "why it is not sure"], doubts)


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pages", metavar="PAGES", help="the folder or URL of a pages table")
    parser.add_argument("--out", metavar="FOLDER", help="write Parquet into this folder or URL")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line, and no totals")
    parser.add_argument("--csv", metavar="FILE", help="write a CSV file")
    parser.add_argument("--xlsx", metavar="FILE", help="write an Excel workbook")
    add_engine_arguments(parser)


def main() -> None:
    parser = argparse.ArgumentParser(description="Get typed rows out of a pages table. With no arguments, a demo.")
    commands = parser.add_subparsers(dest="kind")
    add_common_arguments(commands.add_parser("values", help="each figure in a table, with its labels, scale and unit"))
    fields = commands.add_parser("fields", help="the sender, number, dates and amounts of each invoice or receipt")
    add_common_arguments(fields)
    meaning = f"also find the value at such a label; may be repeated. TYPE is one of {', '.join(TYPES)}"
    fields.add_argument("--field", action="append", metavar="NAME=LABEL[,LABEL...][:TYPE]", help=meaning)
    options = parser.parse_args()
    run_command(lambda: run(options) if options.kind else demo(), commands.choices.get(options.kind, parser))


if __name__ == "__main__":
    main()
