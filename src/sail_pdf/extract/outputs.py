"""The files that a run writes: checked before any work, and replaced only when all of it is done."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.options import Location
from sail_pdf.core.privacy import exposure_notice, make_output_folder, may_be_public, output_file_mode
from sail_pdf.core.progress import Reporter
from sail_pdf.core.storage import absolute, filesystem, is_within, names_in, write_whole

from .formats import CsvFile, ParquetFile, Workbook
from .sheets import SheetPlan


class Targets(NamedTuple):
    """Absolute paths or URLs."""

    parquet: str | None  # the one file in the folder of --out
    csv: str | None
    xlsx: str | None


def checked_targets(
    kind: str, pages: str, out: Location | None, csv: Location | None, xlsx: Location | None
) -> Targets:
    folder, csv_file, xlsx_file = (None if place is None else absolute(place) for place in (out, csv, xlsx))
    for flag, file in (("csv", csv_file), ("xlsx", xlsx_file)):
        if file and not file.lower().endswith(f".{flag}"):  # so that a slip replaces no PDF
            raise UsageError(f"--{flag} must end in .{flag}")
        if file and filesystem(file).isdir(file):
            raise Error(f"{file} is a folder: give --{flag} a file")
        if file and folder and is_within(file, folder):
            raise UsageError(f"--{flag} must lie outside --out, or that folder would not read as a Parquet table")
    if any(place and is_within(place, pages) for place in (folder, csv_file, xlsx_file)):
        raise Error("the output must lie outside the pages table, which holds nothing but the table")
    if folder is None:
        return Targets(None, csv_file, xlsx_file)
    if filesystem(folder).isfile(folder):
        raise Error(f"{folder} is a file: give --out a folder")
    strangers = names_in(folder, rf"(?!{re.escape(kind)}\.parquet$)[^.].*")
    if strangers:
        raise Error(f"{folder} holds {strangers[0]}: give --out a folder of its own, which then reads as one table")
    return Targets(f"{folder}/{kind}.parquet", csv_file, xlsx_file)


class Outputs:
    """`sheets` are those of the workbook. The first is the CSV file too."""

    def __init__(self, targets: Targets, schema: pa.Schema, sheets: Sequence[SheetPlan], scratch_folder: str) -> None:
        self.targets, self.sheets = targets, sheets
        self.parquet = ParquetFile(schema) if targets.parquet else None
        self.csv = CsvFile(sheets[0]) if targets.csv else None
        self.workbook = Workbook(scratch_folder) if targets.xlsx else None
        if self.workbook:
            for sheet in sheets:
                self.workbook.begin(sheet)

    def add(self, rows: pa.Table, items: pa.Table | None = None) -> None:
        """`items` are for the sheet of that name."""
        for file in (self.parquet, self.csv):
            if file:
                file.add(rows)
        if self.workbook:
            for sheet in self.sheets:
                self.workbook.add(sheet, sheet.rows_of(items if sheet.name == "items" else rows))

    def save(self, pages: str, reporter: Reporter) -> None:
        """The files are as private as the pages table that they come from."""
        for target, file in zip(self.targets, (self.parquet, self.csv, self.workbook), strict=True):
            if target is None or file is None:
                continue
            is_public = may_be_public([pages], target)
            if file is self.parquet:
                make_output_folder(target.rpartition("/")[0], is_public)
            write_whole(target, file.finish(), output_file_mode(target, is_public))
            notice = exposure_notice(target, is_public)
            if notice:
                reporter.say(notice)
