"""The values of tables and the fields of invoices, from a DataFrame of pages."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame

from sail_pdf.facts.fields import parse_own_fields
from sail_pdf.facts.numbers import DECIMAL_PLACES, WHOLE_DIGITS
from sail_pdf.facts.rows import field_rows, value_rows
from sail_pdf.pages.schema import BOX

from .columns import check_has
from .grouping import map_documents

VALUE_COLUMNS = ["status", "source", "text", "words", "blocks", "width", "height", "rotation"]  # of the pages
FIELD_COLUMNS = ["status", "text", "words", "annotations"]

VALUES = pa.schema(
    [
        *((name, pa.int32()) for name in ("page", "table", "row", "column")),
        *BOX,
        ("caption", pa.string()),
        ("row_labels", pa.list_(pa.string())),
        ("column_labels", pa.list_(pa.string())),
        ("text", pa.string()),
        ("number", pa.decimal128(WHOLE_DIGITS + 1 + DECIMAL_PLACES, DECIMAL_PLACES)),  # rounding may carry
        ("scale", pa.int64()),
        ("unit", pa.string()),
        ("is_total", pa.bool_()),
        ("check", pa.string()),
        ("why", pa.string()),
        ("item", pa.int32()),
    ]
)
FIELDS = pa.schema(
    [
        *((name, pa.string()) for name in ("name", "value", "text")),
        ("sure", pa.bool_()),
        ("why", pa.string()),
        ("page", pa.int32()),
        *BOX,
    ]
)


def table_values(pages: DataFrame, by: str | Sequence[str] | None = None) -> DataFrame:
    """Give a typed row for each figure in a table, with its labels, scale, unit and box, and whether its sums agree.

    Args:
        pages: Rows of a pages table, or of `read_pages`. Your own columns pass through.
        by: The columns that tell one document from another. By default, your own columns and `path`.

    Returns:
        The document's columns, and those of `VALUES`. A document without figures in tables gives no row.

    Example:
        values = table_values(spark.read.parquet("pages"))
        values.where("NOT is_total").groupBy("path", "column_labels").sum("number").show()
    """
    check_has(pages, ["words"])
    return map_documents(pages, value_rows, VALUES, columns=VALUE_COLUMNS, by=by)


def fields(
    pages: DataFrame, field: str | Iterable[str] | None = None, by: str | Sequence[str] | None = None
) -> DataFrame:
    """Give the sender, number, date, due date, currency, net, tax and total of each invoice or receipt.

    Args:
        pages: Rows of a pages table, or of `read_pages`. Your own columns pass through.
        field: Fields of your own, each as NAME=LABEL[,LABEL…][:TYPE].
        by: The columns that tell one document from another. By default, your own columns and `path`.

    Returns:
        The document's columns, and those of `FIELDS`: a row for each field of each document, whether found or not.

    Example:
        found = fields(spark.read.parquet("pages"), "order=Your order,Bestellung")
        found.where("sure").select("path", "name", "value").show()
    """
    check_has(pages, ["words"])
    return map_documents(pages, field_rows, FIELDS, columns=FIELD_COLUMNS, by=by, own=parse_own_fields(field))
