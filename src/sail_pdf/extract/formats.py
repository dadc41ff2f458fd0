"""Write rows as Parquet, JSON, CSV or an Excel workbook. A file is made in memory, so that it can be saved whole."""

import io
import json
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from sail_pdf.export.tables import as_value, csv_text
from sail_pdf.facts.numbers import canonical

from .sheets import SheetPlan, SheetRow

ROWS_PER_SHEET = 1_048_576  # Excel's limit
EXACT_DIGITS = 15  # a spreadsheet changes the digits of a number beyond so many
DOUBT_COLOUR = "#FFE699"
WIDE_COLUMNS = {"path": 40, "sender": 32, "caption": 32, "row_labels": 40, "column_labels": 28, "unsure": 60, "why": 50}
USUAL_WIDTH = 13


class ParquetFile:
    def __init__(self, schema: pa.Schema) -> None:
        self.data = io.BytesIO()
        self.writer = pq.ParquetWriter(self.data, schema, compression="zstd")

    def add(self, rows: pa.Table) -> None:
        self.writer.write_table(rows)

    def finish(self) -> bytes:
        self.writer.close()
        return self.data.getvalue()


def json_lines(rows: pa.Table) -> Iterator[str]:
    """An object for each row. A decimal is a JSON number with all its digits, which a float would lose."""

    def as_json(value: object) -> str:
        return canonical(value) if isinstance(value, Decimal) else json.dumps(value)

    for row in rows.to_pylist():
        yield "{" + ", ".join(f'"{name}": {as_json(value)}' for name, value in row.items()) + "}"


class CsvFile:
    """Without the byte order mark, Excel would not take it for UTF-8."""

    def __init__(self, sheet: SheetPlan) -> None:
        self.sheet = sheet
        self.data = io.BytesIO()
        self.data.write(csv_text([[as_value(column) for column in sheet.columns]]).encode("utf-8-sig"))

    def add(self, rows: pa.Table) -> None:
        self.data.write(csv_text([list(map(csv_cell, row.cells)) for row in self.sheet.rows_of(rows)]).encode())

    def finish(self) -> bytes:
        return self.data.getvalue()


def csv_cell(value: object) -> str:
    if isinstance(value, str):
        return as_value(value)
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:f}" if isinstance(value, Decimal) else "" if value is None else str(value)


class Workbook:
    """Text is always written as text, so nothing in a document becomes a formula or a link."""

    def __init__(self, scratch_folder: str) -> None:
        self.data = io.BytesIO()
        options = {"constant_memory": True, "tmpdir": scratch_folder, "use_zip64": True}
        self.book = xlsxwriter.Workbook(self.data, options)
        self.formats: dict[tuple[str, bool], Any] = {}
        self.worksheets: dict[str, list[Any]] = {}  # by the sheet's name; one that is full is followed by another
        self.next_rows: dict[str, int] = {}

    def begin(self, sheet: SheetPlan) -> None:
        earlier = self.worksheets.setdefault(sheet.name, [])
        worksheet = self.book.add_worksheet(f"{sheet.name} {len(earlier) + 1}" if earlier else sheet.name)
        earlier.append(worksheet)
        bold = self.book.add_format({"bold": True})
        for place, column in enumerate(sheet.columns):
            worksheet.set_column(place, place, WIDE_COLUMNS.get(column, USUAL_WIDTH))
            worksheet.write_string(0, place, column, bold)
        worksheet.freeze_panes(1, 0)
        self.next_rows[sheet.name] = 1

    def add(self, sheet: SheetPlan, rows: Iterable[SheetRow]) -> None:
        for row in rows:
            if self.next_rows[sheet.name] == ROWS_PER_SHEET:
                self.begin(sheet)
            for place, value in enumerate(row.cells):
                self.write(sheet, place, value, place in row.doubted)
            self.next_rows[sheet.name] += 1

    def write(self, sheet: SheetPlan, column: int, value: object, is_doubted: bool) -> None:
        worksheet, row = self.worksheets[sheet.name][-1], self.next_rows[sheet.name]
        if isinstance(value, bool):
            worksheet.write_boolean(row, column, value)
        elif isinstance(value, date):
            worksheet.write_datetime(row, column, value, self.format("yyyy-mm-dd", is_doubted))
        elif isinstance(value, Decimal) and len(value.normalize().as_tuple().digits) <= EXACT_DIGITS:
            has_cents = value.as_tuple().exponent == -2
            worksheet.write_number(
                row, column, float(value), self.format("0.00" if has_cents else "General", is_doubted)
            )
        elif isinstance(value, int | float):
            worksheet.write_number(row, column, value)
        elif value is not None:
            worksheet.write_string(row, column, str(value), self.format("@", is_doubted))

    def format(self, pattern: str, is_doubted: bool) -> Any:
        if (pattern, is_doubted) not in self.formats:
            colour = {"bg_color": DOUBT_COLOUR} if is_doubted else {}
            self.formats[pattern, is_doubted] = self.book.add_format({"num_format": pattern, **colour})
        return self.formats[pattern, is_doubted]

    def finish(self) -> bytes:
        self.book.close()
        return self.data.getvalue()
