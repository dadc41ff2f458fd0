"""The totals that a run reports, in Spark SQL."""

from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import functions

from sail_pdf.core.spark.engine import Engine


class TotalsQuery(NamedTuple):
    sql: str  # over the view {found}. All its columns but the keys are counts or sums
    keys: list[str]


CHECKS = TotalsQuery(
    "SELECT `check`, count(*) AS `values`, count(*) - count(number) AS ambiguous FROM {found} GROUP BY `check`",
    ["check"],
)
CONFLICTS = TotalsQuery(
    """
    SELECT path, page, `table`, count(*) AS `values` FROM {found}
    WHERE `check` = 'conflict' GROUP BY path, page, `table`
    """,
    ["path", "page", "table"],
)
FOUND = TotalsQuery("SELECT name, count(value) AS found, count_if(sure) AS sure FROM {found} GROUP BY name", ["name"])
AMOUNTS = TotalsQuery(
    """
    SELECT currency, sure, count(*) AS invoices, sum(total) AS total
    FROM (
        SELECT max(CASE WHEN name = 'currency' THEN value END) AS currency,
               max(CASE WHEN name = 'total' THEN try_cast(value AS DECIMAL(28, 3)) END) AS total,
               count_if(name = 'total' AND sure) > 0 AS sure
        FROM {found} GROUP BY path
    ) WHERE total IS NOT NULL
    GROUP BY currency, sure
    """,
    ["currency", "sure"],
)


class RunningTotals:
    """A document lies within one round, so the totals of the rounds add up to those of the whole."""

    def __init__(self, engine: Engine, columns: list[str], queries: list[TotalsQuery]) -> None:
        self.engine, self.columns, self.queries = engine, columns, queries
        self.rounds: dict[str, list[pa.Table]] = {query.sql: [] for query in queries}

    def add(self, rows: pa.Table) -> None:
        if len(rows):
            self.engine.view("found", self.engine.send(rows.select(self.columns)))
            for query in self.queries:
                self.rounds[query.sql].append(self.engine.sql(query.sql).toArrow())

    def of(self, query: TotalsQuery) -> list[dict[str, Any]]:
        rounds = [rows for rows in self.rounds[query.sql] if len(rows)]
        if not rounds:
            return []
        sums = [functions.sum(name).alias(name) for name in rounds[0].column_names if name not in query.keys]
        whole = self.engine.send(pa.concat_tables(rounds)).groupBy(*query.keys).agg(*sums)
        return whole.orderBy(*query.keys).toArrow().to_pylist()
