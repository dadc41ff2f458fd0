"""A pages table stays whole, whenever its writer is stopped."""

import itertools
import json
import os
import shutil
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sail_pdf import Error, write_pages
from sail_pdf.core.spark.engine import Engine
from sail_pdf.pages import writer
from sail_pdf.pages.schema import TABLE
from sail_pdf.pages.stored import StoredPages
from sail_pdf.pages.writer import open_writer
from support import save, texts, typed_pdf


def rows(*pages, name="a.pdf", sha256="old"):
    file = {"path": f"/{name}", "file": name, "status": "ok", "text": sha256, "sha256": sha256}
    return pa.Table.from_pylist([file | {"page": page} for page in pages], TABLE)


def store(table, new):
    table.store(new)
    table.finish_pending()


def reopen(folder):
    with open_writer(str(folder)):
        pass


def after_each_step(folder, action, monkeypatch):
    """Copies of the table as a kill would leave it before each renaming or deletion that the action makes."""
    copies = []

    def copying(step):
        def call(*arguments, **options):
            copies.append(shutil.copytree(folder, folder.with_name(f"killed-{len(copies)}")))
            return step(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "remove"):
            patch.setattr(os, name, copying(getattr(os, name)))
        action()
    return copies


def as_our_jobs_read_it(folder, sail):
    frame = StoredPages.open(str(folder)).frame(Engine(sail, 1), ["file", "page", "text"])
    return sorted(map(tuple, frame.collect()))


def test_a_crash_within_a_save_loses_nothing(tmp_path, monkeypatch, sail):
    old, new = [("a.pdf", 1, "old"), ("a.pdf", 2, "old")], [("a.pdf", 1, "new")]
    with open_writer(str(tmp_path / "pages")) as table:
        store(table, rows(1, 2))
        copies = after_each_step(tmp_path / "pages", lambda: store(table, rows(1, sha256="new")), monkeypatch)
    while_staged, midway = copies[:2], copies[2:]
    assert len(midway) == 2
    for killed in while_staged:
        assert texts(killed) == as_our_jobs_read_it(killed, sail) == old
        reopen(killed)
        assert texts(killed) == old and not (killed / "_staging").exists()
    for killed in midway:
        assert texts(killed) in (old, [])
        assert as_our_jobs_read_it(killed, sail) == new
        reopen(killed)
        assert texts(killed) == new


def test_a_crash_within_a_merge_loses_nothing_and_doubles_nothing(tmp_path, monkeypatch, sail):
    monkeypatch.setattr(writer, "MOST_SMALL_PARTS", 3)
    with open_writer(str(tmp_path / "pages")) as table:
        for name, page in itertools.product(["a.pdf", "b.pdf"], [1, 2]):
            store(table, rows(page, name=name))
        store(table, rows(None, name="shut.pdf", sha256=None))
        whole = texts(tmp_path / "pages")
        copies = after_each_step(tmp_path / "pages", table.merge_small_parts, monkeypatch)
    assert len(copies) == 8 and len(list((tmp_path / "pages").glob("part-1*"))) == 1
    for killed in [*copies, tmp_path / "pages"]:
        assert len(set(texts(killed))) == len(texts(killed))
        assert as_our_jobs_read_it(killed, sail) == whole
        reopen(killed)
        assert texts(killed) == whole


def pages_by_part(table, since):
    return [rows["page"].to_pylist() for _, rows in table.holdings.outlines_with({"old"}, since)]


def test_a_merge_keeps_what_an_unfinished_redo_has_read_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MOST_SMALL_PARTS", 3)
    with open_writer(str(tmp_path)) as table:
        for page in range(1, 7):
            if page == 4:
                table.mark("redo", {"since": (since := f"part-{time.time_ns()}")})
            store(table, rows(page))
        table.merge_small_parts()
        assert pages_by_part(table, "") == [[1, 2, 3], [4, 5, 6]]
        assert pages_by_part(table, since) == [[4, 5, 6]]


def test_rows_that_come_twice_are_stored_once(tmp_path):
    with open_writer(str(tmp_path)) as table:
        for pages in ([1, 2], [2, 3]):
            store(table, rows(*pages))
    assert [page for _, page, _ in texts(tmp_path)] == [1, 2, 3]


@pytest.mark.parametrize("name", ["notes.txt", ".git/HEAD", "part-0.parquet"])
def test_a_folder_that_holds_something_else_is_untouched(tmp_path, name):
    save(tmp_path / name, b"mine")
    before = list(tmp_path.rglob("*"))
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(Error, match="not a pages table"):
            reopen(out)
    assert list(tmp_path.rglob("*")) == before


def test_the_format_is_recorded_and_a_newer_one_refused(tmp_path):
    reopen(tmp_path)
    assert json.loads((tmp_path / "_pages.json").read_text()) == {"format": 3}
    assert pq.read_table(tmp_path).num_rows == 0
    (tmp_path / "_pages.json").write_text('{"format": 4}')
    with pytest.raises(Error, match="newer format 4"):
        reopen(tmp_path)


def test_a_table_with_other_columns_is_refused(tmp_path):
    save(tmp_path / "_pages.json", b'{"format": 1}')
    pq.write_table(TABLE.empty_table().drop_columns("words"), tmp_path / "part-0.parquet")
    with pytest.raises(Error, match="other columns"):
        reopen(tmp_path)


def test_many_small_runs_leave_few_parts(tmp_path, sail, monkeypatch):
    monkeypatch.setattr(writer, "MOST_SMALL_PARTS", 4)
    for number in range(writer.MOST_SMALL_PARTS + 2):
        write_pages(
            typed_pdf(tmp_path / f"{number:02}.pdf", f"Day {number}"), tmp_path / "pages", spark=sail, workers=1
        )
    assert len(list(tmp_path.glob("pages/*.parquet"))) <= 4
    assert [text for *_, text in texts(tmp_path / "pages")] == [f"Day {day}" for day in range(number + 1)]
