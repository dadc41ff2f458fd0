"""The search page, served by the command and used in a real browser."""

import http.client
import io
import json
import os
import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import pikepdf
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from playwright.sync_api import expect

import sail_pdf
from drawn import SENTENCES, drawn, paragraph, table, text
from sail_pdf.serve import api
from support import SEARCH, command, picture_of, save, scanned_pdf, typed_pdf, wait_for

HOSTILE = "<img src=x onerror=document.title=1>"
FARES = [["Route", "Adults", "Children"], ["Heron Point", "70", "35"], ["Long Sands", "90", "45"]]
expect.set_options(timeout=60_000)


def request(url, route, host=None, **values):
    connection = http.client.HTTPConnection((parts := urlsplit(url)).netloc)
    connection.request("GET", f"{parts.path}{route}?{urlencode(values)}", headers={"Host": host or parts.netloc})
    response = connection.getresponse()
    return SimpleNamespace(status=response.status, body=response.read(), headers=response.headers)


def fetch(url, route, **values):
    return json.loads(request(url, f"api/{route}", **values).body)


@contextmanager
def served(folder, *arguments):
    env = os.environ | {"BROWSER": "false"}
    process = subprocess.Popen(
        command(SEARCH, "serve", "--no-browser", *arguments), stdout=subprocess.PIPE, cwd=folder, env=env
    )
    try:
        yield process.stdout.readline().decode().strip(), process
    finally:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    pdfs = folder / "pdfs"
    pages = [[text(60, 80, "Annual report", 20, "B"), *paragraph(60, 120, " ".join(SENTENCES))]]
    pages += [
        [text(60, 100, "Fares", 14, "B"), *table(60, 120, FARES, [120, 80, 80], "grid")],
        [text(60, 700, "The end.")],
    ]
    save(pdfs / "reports" / "annual.pdf", report := drawn(*pages))
    save(pdfs / "reports" / "copy.pdf", report)
    scanned_pdf(
        pdfs / "letters" / "sideways.pdf",
        picture_of("The walrus arrives on Friday").rotate(90, expand=True),
        size=(160, 420),
    )
    typed_pdf(pdfs / "letters" / f"{HOSTILE}.pdf", f"{HOSTILE} zebra")
    for name in "gone", "changed", "locked":
        typed_pdf(pdfs / f"{name}.pdf", f"A narwhal note, since {name}.")
    with served(folder, "pdfs", "--pages", "pages", "--index", "index") as (url, process):
        first = fetch(url, "status")
        wait_for(lambda: not fetch(url, "status")["updating"])
        (pdfs / "gone.pdf").unlink()
        typed_pdf(pdfs / "changed.pdf", "Something else")
        typed_pdf(pdfs / "locked.pdf", "Secret", password="key")
        yield SimpleNamespace(url=url, folder=folder, first=first, process=process)


@pytest.fixture(params=["laptop", "phone"])
def tab(request, browser, site):
    phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    context = browser.new_context(
        permissions=["clipboard-read", "clipboard-write"], **phone if request.param == "phone" else {}
    )
    tab, surprises = context.new_page(), []
    tab.is_phone = request.param == "phone"
    tab.on("request", lambda own: own.url.startswith(site.url) or surprises.append(own.url))
    tab.on("pageerror", lambda error: surprises.append(error))
    tab.on("console", lambda message: surprises.append(message.text))
    tab.goto(site.url)
    yield tab
    assert surprises == [] and tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    context.close()


def ask(tab, question, opens=True):
    expect(tab.locator("#archive")).to_contain_text("documents")
    tab.get_by_role("searchbox", name="Search").fill(question)
    with tab.expect_response(re.compile("api/search")):
        tab.keyboard.press("Enter")
    expect(tab.locator("#message")).not_to_have_text("Searching…")
    if opens:
        (tab.locator("li a").first.tap if tab.is_phone else tab.locator("li a").first.click)()


def drawn_picture(tab, selector="figure img"):
    picture = tab.locator(selector).first
    expect(picture).to_have_js_property("complete", True)
    return picture


def test_a_hit_shows_its_passage_on_its_page_and_leads_on(tab, site):
    ask(tab, "Heron Point fare")
    first = tab.locator("li a").first
    expect(first).to_contain_text(re.compile(r"reports/annual.pdf.*page 2.*also in reports/copy.pdf.*Fares", re.DOTALL))
    assert {"Heron", "Point"} <= set(first.locator("mark").all_text_contents())
    expect(tab.locator("figure i")).to_have_count(4)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Table as CSV").click()
    assert '"Heron Point","70","35"' in download.value.path().read_text("utf-8-sig")
    link = tab.get_by_role("link", name="Open the original").get_attribute("href")
    assert link.endswith("#page=2") and tab.request.get(site.url + link).body().startswith(b"%PDF")
    tab.get_by_role("button", name="Next page").click()
    expect(tab.locator("h2")).to_contain_text("page 3 of 3")
    expect(tab.locator("figure i")).to_have_count(0)
    tab.get_by_role("button", name="Copy the text").click()
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    assert tab.evaluate("navigator.clipboard.readText()") == "The end."
    tab.go_back()
    tab.reload()
    expect(tab.locator("h2")).to_contain_text("page 2 of 3")
    expect(tab.locator("figure i")).to_have_count(4)


def test_a_scan_is_upright_marked_on_its_ink_and_sharp_when_zoomed(tab, site):
    ask(tab, "walrus")
    expect(tab.locator("figure i")).to_have_count(1)
    picture = drawn_picture(tab)
    image = Image.open(io.BytesIO(tab.request.get(site.url + picture.get_attribute("src")).body())).convert("L")
    whole, box = picture.bounding_box(), tab.locator("figure i").bounding_box()
    left, top, right, bottom = (
        side * whole["width"] / image.width for side in image.point(lambda v: v < 128).getbbox()
    )
    assert image.width > image.height
    marked = box["x"] - whole["x"], box["y"] - whole["y"], box["width"], box["height"]
    assert marked == pytest.approx((left, top, right - left, bottom - top), abs=5)
    for _ in range(4):
        tab.get_by_role("button", name="Zoom in").click()
    tab.wait_for_timeout(400)
    assert drawn_picture(tab, ".detail").evaluate("own => own.naturalWidth >= own.width")
    assert picture.bounding_box()["width"] > 4 * whole["width"]


def test_the_keyboard_alone_and_the_folder_filter(tab):
    ask(tab, "harbour board", opens=False)
    for key in "ArrowDown", "Enter":
        tab.keyboard.press(key)
    expect(tab.locator("h2")).to_contain_text("annual.pdf page 1")
    tab.keyboard.press("]")
    expect(tab.locator("h2")).to_contain_text("page 2")
    tab.keyboard.press("Escape")
    tab.get_by_role("combobox", name="Folder").select_option("letters")
    expect(tab.locator("li a")).to_have_count(2)
    tab.reload()
    expect(tab.get_by_role("combobox", name="Folder")).to_have_value("letters")
    expect(tab.locator("li a")).to_have_count(2)


def test_names_and_text_stay_text(tab):
    ask(tab, "zebra")
    expect(tab.locator("h2")).to_contain_text(HOSTILE)
    assert tab.locator("li img").count() == 0 and tab.title() == "zebra – Search"


def test_it_says_when_there_are_no_hits_or_only_poor_ones(tab):
    ask(tab, "+xylophone", opens=False)
    expect(tab.locator("#message")).to_contain_text("No hits")
    ask(tab, "How do I bake sourdough bread?", opens=False)
    expect(tab.locator("#message")).to_contain_text("a poor one")


@pytest.mark.parametrize("name", ["gone", "changed", "locked"])
def test_a_file_that_cannot_be_shown_gives_its_text_and_the_reason(tab, name):
    ask(tab, f"narwhal +{name}")
    expect(tab.locator("#problem")).to_contain_text(name)
    expect(tab.locator("#text")).to_be_visible()
    expect(tab.locator("#text")).to_have_text(f"A narwhal note, since {name}.")


def test_refusals(site):
    root, stranger = re.sub(r"[^/]+/$", "", site.url), typed_pdf(site.folder / "pdfs" / "not-indexed.pdf", "Private")
    assert {request(root, route).status for route in ("", "api/status", "wrong/", "wrong/api/status", "%FF/")} == {403}
    assert request(site.url, "api/status", host="evil.example").status == 403
    for route in "original", "picture", "api/page", "table.csv":
        assert request(site.url, route, path=stranger, page=1).status == 404
    assert request(site.url, "picture", path=site.folder / "pdfs/reports/annual.pdf", pixels="1e12").status == 400
    assert "default-src 'none'" in request(site.url, "").headers["Content-Security-Policy"]
    listening = [own for own in psutil.Process(site.process.pid).net_connections() if own.status == "LISTEN"]
    assert {own.laddr.ip for own in listening} == {"127.0.0.1"}


def test_five_people_get_their_own_hits(site):
    asked = {
        "walrus": "sideways.pdf",
        "zebra": f"{HOSTILE}.pdf",
        "+gone": "gone.pdf",
        "slipway": "annual.pdf",
        "+locked": "locked.pdf",
    }

    def best(question):
        return fetch(site.url, "search", q=question, folder="letters" * (question == "walrus"))["hits"][0]["file"]

    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(best, list(asked) * 2)) == list(asked.values()) * 2
    assert site.first["updating"]


def test_an_index_keeps_its_address_and_a_newer_one_and_a_heavy_page_need_no_restart(tmp_path, sail, monkeypatch):
    monkeypatch.setattr(api, "DRAWING_SECONDS", 2)
    scanned_pdf(tmp_path / "pdfs" / "scan.pdf", "Not read yet")
    typed_pdf(tmp_path / "pdfs" / "a.pdf", "Pilots board at dawn.")
    sail_pdf.write_index(tmp_path / "pdfs", index := tmp_path / "index", spark=sail)
    with api.serving(index=index) as url:
        assert fetch(url, "status")["need_ocr"] == 1
    (kept,) = api.private_folder(str(index)).iterdir()
    assert os.name != "posix" or stat.S_IMODE(kept.stat().st_mode) == 0o600

    def slow_to_draw(pdf):
        pdf.pages[0].Resources.ExtGState = {"/Clear": pikepdf.Dictionary(ca=0.5, BM=pikepdf.Name.Hue)}

    heavy = save(
        tmp_path / "pdfs" / "heavy.pdf",
        drawn([text(60, 80, "Cranes"), "/Clear gs\n", "0 0 595 500 re f\n" * 3000], change=slow_to_draw),
    )
    with api.serving(index=index) as again, ThreadPoolExecutor() as pool:
        assert again == url
        pq.write_table(pa.table({"path": [str(heavy)], "page": [1], "text": ["Cranes"]}), tmp_path / "own.parquet")
        sail_pdf.write_index(tmp_path / "own.parquet", index, spark=sail)
        assert fetch(url, "search", q="cranes")["hits"][0]["file"] == "heavy.pdf"
        stuck = pool.submit(request, url, "picture", path=heavy, pixels=16e6)
        assert request(url, "picture", path=tmp_path / "pdfs" / "a.pdf").status == 200
        assert b"too heavy" in stuck.result().body


def test_with_no_arguments_it_serves_the_demo(tmp_path):
    with served(tmp_path) as (url, _):
        wait_for(lambda: not fetch(url, "status")["updating"])
        assert fetch(url, "search", q="How much leave do I get?")["hits"][0]["file"] == "onboarding-guide.pdf"
    assert not list(tmp_path.iterdir())
