"""The command sail-pdf-extract, its Python functions and its files."""

import csv
import json
import shutil
import stat
from decimal import Decimal
from xml.etree import ElementTree
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sail_pdf
from drawn import drawn, table, text
from sail_pdf import functions, write_fields, write_values
from sail_pdf.extract import api, formats
from sail_pdf.extract.demo import write_samples
from sail_pdf.pages import stored
from sail_pdf.pages.schema import TABLE
from support import EXAMPLES, ROOT, run_here, save, unix_only

EXTRACT = EXAMPLES / "pdf-extract" / "main.py"
FORMULA = "=HYPERLINK(A1)"
HOSTILE = [
    text(50, 60, "Invoice no. 007"),
    text(50, 80, f"Your order: {FORMULA}"),
    *table(
        50,
        150,
        [["Item", "Qty", "Amount"], ["@Rope", "1", "-4.00"], ["Tar", "2", "9.50"], ["Total", "", "6.00"]],
        [90] * 3,
        "grid",
    ),
]


@pytest.fixture(scope="module")
def pages(sail, tmp_path_factory):
    folder = write_samples(tmp_path_factory.mktemp("extract") / "invoices")
    save(folder / "odd.pdf", drawn(HOSTILE))
    save(folder / "torn.pdf", b"%PDF-1.7 torn")
    sail_pdf.write_pages(folder, folder.parent / "pages", ocr="never", workers=1, spark=sail)
    return folder.parent / "pages"


def name_of(path):
    return path.rpartition("/")[2]


def sheets_of(workbook):
    """Each cell as its type and its content: "n" for a number or a date, and "inlineStr" for text."""
    with ZipFile(workbook) as parts:
        names = [
            sheet.get("name") for sheet in ElementTree.fromstring(parts.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ]
        trees = [ElementTree.fromstring(parts.read(f"xl/worksheets/sheet{n + 1}.xml")) for n in range(len(names))]
    assert not any(tree.findall(".//{*}f") for tree in trees)
    return {
        name: [
            {cell.get("r")[0]: (cell.get("t", "n"), "".join(cell.itertext())) for cell in row}
            for row in tree.iterfind(".//{*}row")
        ]
        for name, tree in zip(names, trees, strict=True)
    }


def test_one_group_by_totals_a_column(pages, sail, tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "ROUND_PAGES", 3)  # so that the totals of two rounds are added
    summary = write_values(pages, tmp_path / "values", spark=sail)
    values = sail.read.parquet(str(tmp_path / "values"))
    amounts = values.where("NOT is_total AND column_labels[0] IN ('Amount', 'Betrag', 'Montant')")
    sums = {name_of(path): total for path, total in amounts.groupBy("path").sum("number").collect()}
    assert sums == {"chandler.pdf": 1050, "odd.pdf": Decimal("5.5"), "seilerei.pdf": 2300, "voilerie.pdf": 1600}
    assert {each.check: each.values for each in summary.checks} == dict(values.groupBy("check").count().collect())
    assert [name_of(conflict.path) for conflict in summary.conflicts] == ["odd.pdf", "voilerie.pdf"]
    assert (summary.documents, len(summary.notices)) == (6, 1)
    assert "were not read, and give nothing: 1." in summary.notices[0]


def test_a_spreadsheet_has_a_row_for_each_document_and_runs_nothing(pages, sail, tmp_path):
    files = {"csv": tmp_path / "fields.csv", "xlsx": tmp_path / "fields.xlsx"}
    summary = write_fields(pages, tmp_path / "fields", field="order=Your order", spark=sail, **files)
    assert ("GBP", True, 1, 1260) in summary.sums
    assert pq.read_table(tmp_path / "fields").num_rows == 6 * 9

    sheets = sheets_of(files["xlsx"])
    header, chandler, letter, odd, *_ = sheets["fields"]
    assert [title for _, title in header.values()] == ["path", *api.NAMES, "order", "unsure"]
    assert (chandler["D"], chandler["I"]) == (("n", "45730"), ("n", "1260"))  # 14 March 2025
    assert (odd["C"], odd["J"]) == (("inlineStr", "007"), ("inlineStr", FORMULA))
    assert letter["K"][1].startswith("no invoice")
    assert [row["C"][1] for row in sheets["items"] if row["D"][1] == "Betrag"] == ["Tauwerk", "Spleißarbeiten"]

    with files["csv"].open(encoding="utf-8-sig", newline="") as file:
        rows = {name_of(row["path"]): row for row in csv.DictReader(file)}
    assert (rows["seilerei.pdf"]["total"], rows["seilerei.pdf"]["date"]) == ("2737.00", "2025-03-03")
    assert rows["odd.pdf"]["order"] == f"'{FORMULA}"
    assert "total: the sums disagree" in rows["voilerie.pdf"]["unsure"]
    assert rows["torn.pdf"]["unsure"] == "no text could be read"


@unix_only
def test_values_are_as_private_as_their_pages_and_fill_several_sheets(pages, sail, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "ROWS_PER_SHEET", 30)
    shutil.copytree(pages, tmp_path / "pages").chmod(0o700)
    write_values(tmp_path / "pages", tmp_path / "values", csv=tmp_path / "v.csv", xlsx=tmp_path / "v.xlsx", spark=sail)
    for name in ("values", "values/values.parquet", "v.csv", "v.xlsx"):
        assert not stat.S_IMODE((tmp_path / name).stat().st_mode) & 0o077
    sheets = sheets_of(tmp_path / "v.xlsx")
    assert list(sheets) == ["values", "values 2"]
    assert sum(len(rows) - 1 for rows in sheets.values()) == pq.read_table(tmp_path / "values").num_rows
    assert '"\'@Rope","Amount","-4.00","-4"' in (tmp_path / "v.csv").read_text("utf-8")


def test_the_command_prints_json_with_real_numbers(pages):
    lines = run_here(EXTRACT, "values", pages, "--json").stdout.splitlines()
    value = next(value for value in map(json.loads, lines) if value["text"] == "2.173,10")
    assert list(value) == api.VALUES.names
    assert (value["row_labels"], value["column_labels"], value["number"]) == (["Tauwerk"], ["Betrag"], 2173.1)


def test_a_document_that_fails_is_named_and_stops_no_other(pages, sail, tmp_path):
    rows = pq.read_table(pages).to_pylist()
    broken = next(row for row in rows if row["file"] == "chandler.pdf")
    broken["words"][0]["x"] = None
    (tmp_path / "pages").mkdir()
    pq.write_table(pa.Table.from_pylist(rows, TABLE), tmp_path / "pages" / "part-0.parquet")
    summary = write_fields(tmp_path / "pages", spark=sail)
    assert summary.notices[-1].startswith(f"Left out {broken['path']}: ")
    assert {each.currency for each in summary.sums} == {None, "EUR"}


def test_an_output_never_replaces_what_is_not_ours(pages, tmp_path):
    letter = save(tmp_path / "mine" / "letter.pdf", b"mine")
    for keywords, message in [
        ({"out": letter.parent}, "holds letter.pdf"),
        ({"out": letter}, "is a file"),
        ({"csv": letter}, "must end in .csv"),
        ({"out": pages / "values"}, "outside the pages table"),
        ({"out": tmp_path / "new", "xlsx": tmp_path / "new" / "a.xlsx"}, "outside --out"),
    ]:
        with pytest.raises(sail_pdf.Error, match=message):
            write_values(pages, **keywords)
    with pytest.raises(sail_pdf.Error, match="not a pages table"):
        write_fields(letter.parent, xlsx=tmp_path / "a.xlsx")
    assert [path.name for path in tmp_path.rglob("*")] == ["mine", "letter.pdf"]


@pytest.mark.parametrize("version", [1, 2])
def test_older_tables_give_their_fields(version, sail, tmp_path):
    released = ROOT / "tests" / "released" / f"format-{version}" / "pages"
    found = []
    summary = write_fields(released, on_rows=found.append, spark=sail)
    assert sum(map(len, found)) == 8 * summary.documents > 0
    summary = write_values(released, tmp_path / "values", spark=sail)
    assert pq.read_table(tmp_path / "values").schema == api.VALUES
    assert any("--refresh" in notice for notice in summary.notices) == (version == 1)


def test_the_functions_pass_the_callers_columns_through(pages, sail):
    content = (pages.parent / "invoices" / "chandler.pdf").read_bytes()
    read = functions.read_pages(sail.createDataFrame([(7, content)], "id int, content binary"), "content", ocr="never")
    found = functions.fields(read, "order=Your order").where("name IN ('total', 'order')").select("id", "value")
    assert sorted(map(tuple, found.collect())) == [(7, "1260.00"), (7, "PO 7731")]
    items = functions.table_values(read).where("item IS NOT NULL AND column_labels[0] = 'Amount'")
    assert list(map(tuple, items.groupBy("id").sum("number").collect())) == [(7, 1050)]
    with pytest.raises(sail_pdf.Error, match="withColumnRenamed"):
        functions.fields(read.withColumnRenamed("id", "name"))


def test_a_cluster_gives_the_same_fields(pages, sail, cluster):
    here, there = [], []
    write_fields(pages, on_rows=here.append, spark=sail)
    write_fields(pages, on_rows=there.append, remote=cluster)
    assert there == here
