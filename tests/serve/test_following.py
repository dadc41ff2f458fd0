"""The search page while its folder, its index and its server change."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import pikepdf
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect
from serve.browsing import ask, fetch, files_found, hits, opened, request, wait_for_page, wait_for_update

import sail_pdf
from drawn import drawn, table, text
from sail_pdf.serve import api, updating
from sail_pdf.serve.address import private_folder
from support import ROOT, rows_of, save, scanned_pdf, typed_pdf, wait_for

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def pdfs(tmp_path):
    return tmp_path.resolve() / "pdfs"


def names(tab):
    return hits(tab).locator("bdi")


def test_files_are_added_moved_and_deleted_while_the_page_is_open(pdfs, browser, sail):
    typed_pdf(pdfs / "2023" / "letters" / "first.pdf", "The first narwhal was seen in May.")
    typed_pdf(pdfs / "2023" / "other.pdf", "Pilots board at dawn.")
    said = []
    with sail_pdf.serving(pdfs, workers=1, spark=sail, say=said.append) as url, opened(browser, url) as tab:
        ask(tab, "+narwhal", opens=False)  # before the first update has ended
        expect(names(tab)).to_have_text(["letters/first.pdf"])
        tab.get_by_role("combobox", name="Folder").select_option(label="letters")
        in_folder = tab.url
        tab.go_back()
        wait_for_page(tab)

        typed_pdf(pdfs / "2024" / "second.pdf", "Narwhal, narwhal!")
        expect(hits(tab)).to_have_count(2)
        expect(tab.locator("h2")).to_have_text("first.pdf page 1 of 1")  # what is being read stays
        on_first = tab.url
        for bookmark in in_folder, f"{url}?q=narwhal&folder=letters":
            tab.goto(bookmark)
            expect(names(tab)).to_have_text(["2023/letters/first.pdf"])

        (pdfs / "2023" / "letters" / "first.pdf").rename(pdfs / "2024" / "moved.pdf")  # this empties its folder
        wait_for(lambda: fetch(url, "page", path=pdfs / "2024" / "moved.pdf").get("text"))
        tab.goto(on_first)
        expect(tab.locator("h2")).to_have_text("moved.pdf page 1 of 1")
        expect(tab.locator("a[aria-current] b")).to_have_text("2024/moved.pdf")
        expect(tab.locator("figure i.hit")).to_have_count(1)
        assert "first.pdf" not in tab.locator("ol").inner_text()

        original = url + tab.locator("#original").get_attribute("href")
        (pdfs / "2024" / "moved.pdf").unlink()
        expect(names(tab)).to_have_text(["2024/second.pdf"])
        expect(tab.locator("#problem")).to_contain_text("deleted")
        assert "May" not in tab.locator("body").text_content() and not tab.locator("#original").is_visible()
        tab.goto(original)
        expect(tab.locator("body")).to_contain_text("This cannot be opened: the file has been deleted")

        # What lies in our own cache is pruned too.
        cache = Path(said[0].removeprefix("What is read is kept in ").removesuffix("."))
        wait_for_update(url)
        assert "moved.pdf" not in {row["file"] for row in rows_of(cache / "pages")}
    shutil.rmtree(cache)


def test_an_empty_folder_is_waited_for_and_one_that_empties_is_kept_unless_allowed(pdfs, tmp_path, sail):
    pdfs.mkdir()
    stores = {"pages": tmp_path / "pages", "index": tmp_path / "index", "workers": 1, "spark": sail}
    with sail_pdf.serving(pdfs, **stores) as url:
        wait_for_update(url)
        for name in "deleted", "mounted":
            typed_pdf(tmp_path / "disk" / f"{name}.pdf", f"A narwhal note, {name}.")
        (tmp_path / "disk").rename(pdfs / "disk")
        wait_for(lambda: fetch(url, "status")["documents"] == 2)
        (pdfs / "disk" / "deleted.pdf").unlink()
        assert files_found(url, "narwhal") == ["mounted.pdf"]
        for route in "api/page", "api/tables", "api/fields", "table.csv", "picture", "original":
            assert request(url, route, path=pdfs / "disk" / "deleted.pdf").status == 404
        wait_for_update(url)

        (pdfs / "disk" / "mounted.pdf").rename(tmp_path / "away.pdf")
        wait_for(lambda: fetch(url, "status")["kept"])
        assert f"{pdfs}/disk is empty" in fetch(url, "status")["kept"][0]
        page = fetch(url, "page", path=pdfs / "disk" / "mounted.pdf")
        assert (page["text"], page["problem"]) == ("A narwhal note, mounted.", "the file is gone")
    with sail_pdf.serving(pdfs, **stores) as url:  # the empty folder does not bring the deleted file back
        assert files_found(url, "narwhal") == ["mounted.pdf"]
    with sail_pdf.serving(pdfs, max_prune=1, **stores) as url:
        wait_for_update(url)
        assert files_found(url, "narwhal") == []
        (tmp_path / "away.pdf").rename(pdfs / "disk" / "mounted.pdf")
        wait_for(lambda: fetch(url, "status")["documents"] == 1)
    assert len(rows_of(tmp_path / "pages")) == 2  # the user's own table is never pruned


def test_an_index_served_as_it_is_tells_what_became_of_its_files(pdfs, tmp_path, browser, sail):
    for name in "deleted", "changed", "locked", "old", "away/unmounted":
        typed_pdf(pdfs / f"{name}.pdf", f"A narwhal note, since {name}.")
    scanned_pdf(pdfs / "scan.pdf", "Not read yet")
    save(
        pdfs / "fares.pdf",
        drawn(table(60, 120, [["Route", "Fare"], ["Point", "70"], ["Sands", "90"]], [90, 90], "grid")),
    )
    sail_pdf.write_index(pdfs, tmp_path / "index", workers=1, spark=sail)
    (pdfs / "old.pdf").rename(pdfs / "renamed.pdf")
    sail_pdf.write_index(pdfs, tmp_path / "index", workers=1, spark=sail)
    (pdfs / "deleted.pdf").unlink()
    shutil.rmtree(pdfs / "away")
    typed_pdf(pdfs / "changed.pdf", "Something else")
    typed_pdf(pdfs / "locked.pdf", "Secret", password="key")

    with sail_pdf.serving(index=tmp_path / "index", spark=sail) as url, opened(browser, url, is_phone=True) as tab:
        found = fetch(url, "search", q="+narwhal")["hits"]
        assert sorted(hit["file"] for hit in found) == ["changed.pdf", "locked.pdf", "renamed.pdf", "unmounted.pdf"]
        assert not any(hit["also_in"] for hit in found)
        assert fetch(url, "page", path=pdfs / "old.pdf")["file"] == "renamed.pdf"
        for name, reason in ("changed", "changed"), ("locked", "locked"), ("away/unmounted", "gone"):
            tab.goto(f"{url}?{urlencode({'path': pdfs / f'{name}.pdf'})}")
            expect(tab.locator("#problem")).to_contain_text(reason)
            expect(tab.locator("#text")).to_be_visible()
            expect(tab.locator("#text")).to_have_text(f"A narwhal note, since {name}.")
        assert fetch(url, "status")["need_ocr"] == 1
        assert [Path(failure["path"]).name for failure in fetch(url, "failures")] == ["scan.pdf"]
        assert b'"Sands","90"' in request(url, "table.csv", path=pdfs / "fares.pdf").body


def test_the_page_outlasts_a_restart_of_its_server(pdfs, tmp_path, browser, sail):
    typed_pdf(pdfs / "log.pdf", "Pilots board at dawn.", "Pilots leave at dusk.")
    sail_pdf.write_index(pdfs, tmp_path / "index", workers=1, spark=sail)
    first_server = sail_pdf.serving(index=tmp_path / "index", spark=sail)
    url = first_server.__enter__()
    with opened(browser, url) as tab:
        try:
            ask(tab, "pilots at dawn")
        finally:
            first_server.__exit__(None, None, None)
        hits(tab).last.click()
        expect(tab.locator("#problem")).to_contain_text("The server does not answer")
        assert tab.locator("h2").inner_text() == "log.pdf page 2 of 2"
        assert tab.locator("#text").text_content() == "" and not tab.locator("#original").is_visible()
        with sail_pdf.serving(index=tmp_path / "index", spark=sail) as again:
            assert again == url
            expect(tab.locator("figure i.hit")).to_have_count(1)
            expect(tab.locator("#text")).to_have_text("Pilots leave at dusk.")
            expect(tab.locator("#problem, #warnings").filter(visible=True)).to_have_count(0)
    kept = private_folder((tmp_path / "index").resolve().as_posix()) / "address.json"
    assert os.name != "posix" or stat.S_IMODE(kept.stat().st_mode) == 0o600


def test_a_newer_index_and_a_heavy_page_need_no_restart(pdfs, tmp_path, sail, monkeypatch):
    def slow_to_draw(pdf):
        pdf.pages[0].Resources.ExtGState = {"/Clear": pikepdf.Dictionary(ca=0.5, BM=pikepdf.Name.Hue)}

    monkeypatch.setattr(api, "DRAWING_SECONDS", 2)
    light = typed_pdf(pdfs / "light.pdf", "Pilots board at dawn.")
    sail_pdf.write_index(pdfs, tmp_path / "index", workers=1, spark=sail)
    content = [text(60, 80, "Cranes"), "/Clear gs\n", "0 0 595 500 re f\n" * 3000]
    heavy = save(pdfs / "heavy.pdf", drawn(content, change=slow_to_draw))
    with sail_pdf.serving(index=tmp_path / "index", spark=sail) as url, ThreadPoolExecutor() as pool:
        pq.write_table(pa.table({"path": [str(heavy)], "page": [1], "text": ["Cranes"]}), tmp_path / "own.parquet")
        sail_pdf.write_index(tmp_path / "own.parquet", tmp_path / "index", workers=1, spark=sail)
        assert files_found(url, "+cranes") == ["heavy.pdf"]
        stuck = pool.submit(request, url, "picture", path=heavy, pixels=16e6)
        assert request(url, "picture", path=light).status == 200
        assert b"too heavy" in stuck.result().body


def test_on_a_cluster_with_everything_in_s3(tmp_path, browser, cluster, s3, bucket, monkeypatch):
    monkeypatch.setattr(updating, "RELIST_SECONDS", 1)
    fares = drawn(table(60, 120, [["Route", "Fare"], ["Narwhal Point", "70"], ["Sands", "90"]], [90, 90], "grid"))
    bucket.pipe_file(f"{s3}/pdfs/a [1]/fares.pdf", fares)
    stores = {"pages": f"{s3}/pages", "index": f"{s3}/index"}
    with sail_pdf.serving(f"{s3}/pdfs", **stores, remote=cluster, workers=1) as url, opened(browser, url) as tab:
        wait_for_update(url)
        ask(tab, "+narwhal")
        expect(tab.locator("figure i.hit").first).to_be_visible()
        tab.get_by_role("button", name="Table").click()
        expect(tab.locator("#tables th")).to_have_text(["Route", "Fare"])
        assert tab.request.get(url + tab.locator("#original").get_attribute("href")).body() == fares

        bucket.put_file(typed_pdf(tmp_path / "note.pdf", "A narwhal was seen."), f"{s3}/pdfs/note.pdf")
        bucket.rm_file(f"{s3}/pdfs/a [1]/fares.pdf")
        expect(names(tab)).to_have_text(["note.pdf"])


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_a_released_index_is_served_although_its_bucket_is_gone(release, sail, s3):
    with sail_pdf.serving(index=ROOT / "tests" / "released" / release / "index", spark=sail) as url:
        hit = fetch(url, "search", q="refund")["hits"][0]
        page = fetch(url, "page", path=hit["path"], page=hit["page"])
        assert (page["file"], page["page"], page["problem"]) == ("letter.pdf", 2, "the file is gone")
        assert hit["text"] in page["text"]
        assert fetch(url, "tables", path=hit["path"]) == fetch(url, "fields", path=hit["path"]) == []
        assert len(fetch(url, "failures")) == fetch(url, "status")["incomplete_files"]
