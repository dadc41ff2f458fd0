"""Turn --path, --where and --distinct into the pages that are searched."""

from typing import NamedTuple

import numpy as np
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.inputs import path_matches
from sail_pdf.core.spark.engine import Engine
from sail_pdf.core.storage import absolute

from ..store.schema import SLOT
from .lookup import any_of
from .options import Scope
from .statistics import IS_FINDABLE

SAME_PAGE = ["digest", "page"]


class Selection(NamedTuple):
    """The pages of a scope that is not the whole index."""

    slots: np.ndarray  # sorted
    chunks: int


def is_whole(scope: Scope) -> bool:
    return not (scope.paths or scope.folders or scope.without or scope.distinct or scope.where is not None)


def pages_in(engine: Engine, scope: Scope) -> DataFrame:
    """The findable pages of a scope. It leaves them as the view {with_copies} too, as they are before --distinct."""
    pages = engine.table("pages").where(IS_FINDABLE)
    if scope.where is not None:
        pages = meeting(scope.where, pages, engine.table("documents"))
    if scope.paths:
        pages = pages.join(engine.send_paths(paths_matching(engine, scope.paths)), "path", "semi")
    if scope.folders:
        beneath = [F.col("path").startswith(f"{folder.rstrip('/')}/") for folder in scope.folders]
        pages = pages.where(any_of(beneath))
    if scope.without:
        pages = pages.join(engine.send_paths(scope.without), "path", "anti")
    pages = engine.view("with_copies", pages)
    if scope.distinct:
        firsts = pages.groupBy(*SAME_PAGE).agg(F.min_by(SLOT.name, "path").alias(SLOT.name)).select(SLOT.name)
        pages = pages.join(firsts, SLOT.name, "semi")
    return pages


def meeting(condition: str, pages: DataFrame, documents: DataFrame) -> DataFrame:
    """A condition sees a page's columns, and those of its document that have other names."""
    taken = {name.lower() for name in pages.columns}
    described = [name for name in documents.columns if name.lower() not in taken]
    visible = pages.join(documents.select("path", *described), "path", "left")
    try:
        visible.where(condition).count()
    except PySparkException as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"--where fails ({cause}). It sees {', '.join(visible.columns)}") from None
    return visible.where(condition)


def paths_matching(engine: Engine, globs: tuple[str, ...]) -> set[str]:
    known = engine.table("pages").where(IS_FINDABLE).select("path").distinct().toArrow()["path"].to_pylist()
    paths: set[str] = set()
    for glob in globs:
        pattern = absolute(glob) if glob.startswith(("./", "../", "~")) else glob
        matching = [path for path in known if path_matches(path, pattern)]
        if not matching:
            raise Error(f"no document with text in the index matches --path {glob}")
        paths.update(matching)
    return paths


def selection_of(pages: DataFrame) -> Selection:
    rows = pages.select(SLOT.name, "chunks").toArrow()
    return Selection(np.sort(rows[SLOT.name].to_numpy()), int(rows["chunks"].to_numpy().sum()))
