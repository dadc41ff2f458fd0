"""The search page in real browsers, with slow answers and quick clicks. All tests share one server."""

import io
import re
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from marionette_driver import By, Keys, Wait
from marionette_driver.marionette import Marionette
from PIL import Image
from playwright.sync_api import expect
from serve.browsing import (
    SlowAnswers,
    ask,
    fetch,
    files_found,
    hits,
    opened,
    press,
    request,
    submit,
    wait_for_page,
    wait_for_update,
)

import sail_pdf
from drawn import SENTENCES, drawn, paragraph, scanned, table, text
from servers import free_port
from support import picture_of, save, scanned_pdf, typed_pdf

HOSTILE = "<img src=x onerror=document.title=1>"
FARES = [["Route", "Adults", "Children"], ["Heron Point", "70", "35"], ["Long Sands", "90", "45"]]
BALANCES = [["Account", "Balance", "Memo"], ["Café Zoë", "-1,250.50", "=1+1"], ["Tugs", "41.9", "@SUM(A1)"]]
RAINFALL = [
    ["Month", "Rain", "Sun"],
    *([month, f"4{n}.{n}", f"1{n}.5"] for n, month in enumerate(["May", "June", "July"])),
]
RAINFALL += [["August", "419", "14.5"]]
CARGO = [["Cargo", "Tons"], ["Coal", "120"], ["Slate", "340"], ["Timber", "215"], ["Total", "695"]]


def invoice():
    items = [["Item", "Count", "Amount"], ["Mooring", "2", "80.00"], ["Pilotage", "1", "20.00"]]
    first = [text(60, 70, "Gannet Chandlers Ltd", 16, "B"), text(60, 120, "Invoice", 14, "B")]
    first += [text(60, 145, "Invoice number: 2041"), text(60, 160, "Invoice date: 14 March 2025")]
    first += table(60, 200, items, [160, 60, 80], "grid")
    second = [text(60, 100, "Net amount EUR 100.00"), text(60, 115, "VAT 19% EUR 19.00")]
    return drawn(first, [*second, text(60, 130, "Total EUR 119.00", font="B")])


def write_documents(pdfs):
    report = drawn(
        [text(60, 80, "Annual report", 20, "B"), *paragraph(60, 120, " ".join(SENTENCES))],
        [text(60, 100, "Fares", 14, "B"), *table(60, 120, FARES, [120, 80, 80], "grid")],
        [text(60, 700, "The end.")],
    )
    save(pdfs / "reports" / "annual.pdf", report)
    save(pdfs / "reports" / "copy.pdf", report)
    sideways = picture_of("The walrus arrives on Friday").rotate(90, expand=True)
    scanned_pdf(pdfs / "letters" / "sideways.pdf", sideways, size=(160, 420))
    typed_pdf(pdfs / "letters" / f"{HOSTILE}.pdf", f"{HOSTILE} zebra")
    typed_pdf(pdfs / "a[1]" / "bracketed.pdf", "A narwhal was seen.")
    typed_pdf(pdfs / "a1" / "plain.pdf", "The narwhal has left.")
    typed_pdf(pdfs / "ledger.pdf", *(f"Ledger entry {number}" for number in range(1, 31)))
    save(pdfs / "invoice.pdf", invoice())
    save(pdfs / "balances.pdf", drawn(table(60, 120, BALANCES, [120, 80, 80], "grid")))
    save(pdfs / "cargo.pdf", drawn(table(60, 120, CARGO, [120, 80], "grid")))
    save(pdfs / "rainfall.pdf", scanned(drawn(table(60, 120, RAINFALL, [120, 80, 80], "grid"))))
    typed_pdf(pdfs / "locked.pdf", "Secret", password="key")
    save(pdfs / "broken.pdf", b"This is no PDF.")


@pytest.fixture(scope="module")
def site(tmp_path_factory, sail, model):
    folder = tmp_path_factory.mktemp("serve").resolve()
    write_documents(folder / "pdfs")
    with sail_pdf.serving(
        folder / "pdfs", pages=folder / "pages", index=folder / "index", workers=1, spark=sail
    ) as url:
        first_status = fetch(url, "status")
        wait_for_update(url)
        yield SimpleNamespace(url=url, pdfs=folder / "pdfs", first_status=first_status)


@pytest.fixture
def laptop(browser, site):
    with opened(browser, site.url) as tab:
        yield tab


@pytest.fixture
def phone(browser, site):
    with opened(browser, site.url, is_phone=True) as tab:
        yield tab


@pytest.fixture(params=["laptop", "phone"])
def tab(request):
    return request.getfixturevalue(request.param)


def open_page(tab, site, name, **address):
    tab.goto(f"{site.url}?{urlencode({'path': (site.pdfs / name).as_posix(), **address})}")
    wait_for_page(tab)


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def ink_under(tab, site, mark):
    """The box of the ink within a mark and a little around it, and the mark's own, in pixels of the screen."""
    picture = tab.locator("figure img").first
    image = Image.open(io.BytesIO(tab.request.get(site.url + picture.get_attribute("src")).body())).convert("L")
    whole, box = picture.bounding_box(), mark.bounding_box()
    ink = image.point(lambda shade: 255 * (shade < 128)).resize((round(whole["width"]), round(whole["height"])))
    left, top = box["x"] - whole["x"], box["y"] - whole["y"]
    right, bottom = left + box["width"], top + box["height"]
    return ink.crop((left - 1, top - 1, right + 1, bottom + 1)).getbbox(), (1, 1, box["width"], box["height"])


def test_a_hit_shows_its_passage_on_its_page_and_leads_on(tab, site):
    ask(tab, "Heron Point fare")
    first = hits(tab).first
    expect(first).to_contain_text(re.compile(r"reports/annual.pdf.*page 2.*also in reports/copy.pdf.*Fares", re.DOTALL))
    assert {"Heron", "Point"} <= set(first.locator("mark").all_text_contents())
    expect(tab.locator("figure i.hit")).to_have_count(4)
    link = tab.get_by_role("link", name="Open the original").get_attribute("href")
    assert link.endswith("#page=2") and tab.request.get(site.url + link).body().startswith(b"%PDF")
    button(tab, "Next page").click()
    expect(tab.locator("h2")).to_contain_text("page 3 of 3")
    expect(tab.locator("figure i")).to_have_count(0)
    button(tab, "Copy the text").click()
    expect(button(tab, "Copied")).to_be_visible()
    assert tab.evaluate("navigator.clipboard.readText()") == "The end."
    expect(tab.locator("#fields")).to_be_hidden()


def test_a_scan_is_upright_marked_on_its_ink_and_sharp_when_zoomed(tab, site):
    ask(tab, "walrus")
    whole = tab.locator("figure img").bounding_box()
    assert whole["width"] > whole["height"]
    ink, mark = ink_under(tab, site, tab.locator("figure i.hit"))
    assert ink == pytest.approx(mark, abs=6)
    for _ in range(4):
        button(tab, "Zoom in").click()
    tab.wait_for_function(
        "() => { const part = document.querySelector('.detail'); return part?.naturalWidth >= part?.width }"
    )
    assert tab.locator("figure img").first.bounding_box()["width"] > 4 * whole["width"]


def test_the_keyboard_alone_and_the_folder_filter(tab):
    ask(tab, "harbour board", opens=False)
    for key in "ArrowDown", "Enter":
        tab.keyboard.press(key)
    expect(tab.locator("h2")).to_contain_text("annual.pdf page 1 of 3")
    tab.keyboard.press("]")
    expect(tab.locator("h2")).to_contain_text("page 2")
    tab.keyboard.press("Escape")
    tab.get_by_role("combobox", name="Folder").select_option(label="letters")
    expect(hits(tab)).to_have_count(2)
    tab.reload()
    expect(tab.locator("option:checked")).to_have_text("letters")
    expect(hits(tab)).to_have_count(2)


def test_names_and_text_stay_text(laptop):
    ask(laptop, "zebra")
    expect(laptop.locator("h2")).to_contain_text(HOSTILE)
    assert laptop.locator("li img").count() == 0 and laptop.title() == "zebra – Search"


def test_it_says_when_there_are_no_hits_or_only_poor_ones(laptop):
    ask(laptop, "+xylophone", opens=False)
    expect(laptop.locator("#message")).to_contain_text("No hits")
    ask(laptop, "How do I bake sourdough bread?", opens=False)
    expect(laptop.locator("#message")).to_contain_text("a poor one")


# The page shows what it says it shows.


def test_nothing_of_the_last_document_stays_while_a_search_or_a_page_is_slow(laptop):
    ask(laptop, "+walrus")
    slow_search = SlowAnswers(laptop, "api/search")
    submit(laptop, "+narwhal")
    expect(laptop.locator("#message")).to_have_text("Searching…")
    assert (hits(laptop).count(), laptop.locator("#page").is_visible()) == (0, False)
    slow_search.wait()
    slow_search.release()
    wait_for_page(laptop)

    slow_page, slow_picture = SlowAnswers(laptop, "api/page"), SlowAnswers(laptop, "picture")
    name = hits(laptop).last.locator("bdi").inner_text().rpartition("/")[2]
    hits(laptop).last.click()
    for slow in slow_page, slow_picture:
        slow.wait()
        assert laptop.locator("#loading").is_visible() and laptop.locator("figure > *").count() == 0
        assert name in laptop.locator("h2").inner_text() and name in laptop.locator("#original").get_attribute("href")
        slow.release()
    wait_for_page(laptop)
    assert name in laptop.locator("figure img").get_attribute("src") and not laptop.locator("#loading").is_visible()


def test_late_answers_are_dropped(laptop):
    slow_search = SlowAnswers(laptop, "api/search")
    for count, question in enumerate(["+walrus", "+zebra", "+ledger"], 1):
        submit(laptop, question)
        slow_search.wait(count)
    slow_search.release()
    wait_for_page(laptop)
    assert set(hits(laptop).locator("bdi").all_inner_texts()) == {"ledger.pdf"}

    slow_page = SlowAnswers(laptop, "api/page")
    for count in 1, 2, 3:
        hits(laptop).nth(count).click()
        slow_page.wait(count)
    slow_page.release()
    wait_for_page(laptop)
    number = hits(laptop).nth(3).locator("small").inner_text().removeprefix("page ")
    assert laptop.locator("h2").inner_text() == f"ledger.pdf page {number} of 30"
    assert laptop.locator("#text").text_content() == f"Ledger entry {number}"
    assert f"page={number}&" in laptop.locator("figure img").get_attribute("src")


def test_pages_turn_faster_than_they_load_and_the_text_view_stays(tab, site):
    open_page(tab, site, "ledger.pdf")
    button(tab, "Text").click()
    slow_page = SlowAnswers(tab, "api/page")
    for _ in range(3):
        button(tab, "Next page").click()
    slow_page.wait(3)
    assert tab.locator("#text").text_content() == ""
    slow_page.release()
    expect(tab.locator("#text")).to_have_text("Ledger entry 4")
    tab.reload()
    expect(tab.locator("#text")).to_be_visible()
    expect(tab.locator("#text")).to_have_text("Ledger entry 4")


def test_back_at_once_after_a_reload_keeps_the_hit_and_its_marks(laptop):
    ask(laptop, "+ledger", opens=False)
    hits(laptop).nth(1).click()
    wait_for_page(laptop)
    heading = laptop.locator("h2").inner_text()
    hits(laptop).nth(2).click()
    slow_search = SlowAnswers(laptop, "api/search")
    laptop.reload()
    laptop.go_back()
    slow_search.wait()
    slow_search.release()
    expect(hits(laptop).nth(1)).to_have_attribute("aria-current", "true")
    expect(laptop.locator("figure i.hit")).to_have_count(1)
    assert laptop.locator("h2").inner_text() == heading


def test_more_hits_are_not_skipped_and_the_chosen_hit_is_in_view(laptop):
    ask(laptop, "+ledger", opens=False)
    before = hits(laptop).evaluate_all("links => links.map(link => link.dataset.hit)")
    button(laptop, "More hits").focus()
    laptop.keyboard.press("Enter")
    expect(hits(laptop)).to_have_count(30)
    after = hits(laptop).evaluate_all("links => links.map(link => link.dataset.hit)")
    first_new = next(place for place, hit in enumerate(after) if hit not in before)
    expect(hits(laptop).nth(first_new)).to_be_focused()
    laptop.keyboard.press("Tab")
    expect(hits(laptop).nth(first_new + 1)).to_be_focused()

    bookmark = laptop.url.partition("?")[0] + hits(laptop).nth(21).get_attribute("href")
    laptop.goto(bookmark)
    expect(hits(laptop).nth(21)).to_have_attribute("aria-current", "true")
    expect(hits(laptop).nth(21)).to_be_in_viewport()
    ask(laptop, "+entry", opens=False)
    assert laptop.locator("#results").evaluate("list => list.scrollTop") == 0


def test_a_phone_keeps_its_place_and_its_question_and_has_room_sideways(phone):
    ask(phone, "+ledger", opens=False)
    hits(phone).nth(8).scroll_into_view_if_needed()
    place = hits(phone).nth(8).bounding_box()
    for way_back in phone.go_back, button(phone, "Back to the hits").tap:
        hits(phone).nth(8).tap()
        wait_for_page(phone)
        way_back()
        expect(hits(phone).nth(8)).to_be_focused()
        assert hits(phone).nth(8).bounding_box() == place

    phone.get_by_role("searchbox").fill("half a quest")
    phone.set_viewport_size({"width": 900, "height": 700})
    expect(phone.locator("#page")).to_be_visible()
    phone.set_viewport_size({"width": 844, "height": 390})
    expect(phone.locator("#page")).to_be_hidden()
    expect(phone.get_by_role("searchbox")).to_have_value("half a quest")
    hits(phone).first.tap()
    wait_for_page(phone)
    for width, height in (844, 390), (640, 320):
        phone.set_viewport_size({"width": width, "height": height})
        assert phone.locator("#picture").bounding_box()["height"] > 0.9 * height


def test_a_folder_is_taken_literally(laptop, site):
    ask(laptop, "narwhal", opens=False)
    laptop.get_by_role("combobox", name="Folder").select_option(label="a[1]")
    expect(hits(laptop).locator("bdi")).to_have_text(["a[1]/bracketed.pdf"])
    assert files_found(site.url, "narwhal", folder="a[1]") == ["bracketed.pdf"]
    assert request(site.url, "api/search", q="narwhal", folder="a*").status == 404


def test_failed_files_are_named_with_cause_and_cure_and_are_no_pages(tab):
    expect(tab.locator("#archive")).to_have_text("11 documents, 45 pages.")
    press(tab, tab.get_by_text("2 files could not be read"))
    expect(tab.locator("#failures dt")).to_have_text(["broken.pdf", "locked.pdf"])
    expect(tab.locator("#failures dd")).to_have_text(
        [re.compile("not a PDF.*Replace"), re.compile("locked.*--password")]
    )


# It shows what was extracted.


def test_a_table_is_seen_before_it_is_downloaded(tab, site):
    open_page(tab, site, "reports/annual.pdf", page=2)
    button(tab, "Table").click()
    expect(tab.locator("#tables :is(th, td)")).to_have_text([cell for row in FARES for cell in row])
    assert tab.locator("#tables :is(.doubtful, .conflict), figure i").count() == 0
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Table as CSV").click()
    assert '"Heron Point","70","35"' in download.value.path().read_text("utf-8-sig")
    button(tab, "Next page").click()
    expect(tab.locator("#tables")).to_have_text("This page has no table.")


def test_doubtful_cells_and_sums_that_conflict_are_marked(laptop, site):
    open_page(laptop, site, "rainfall.pdf", view="tables")
    expect(laptop.locator("td.doubtful")).to_have_text(["419"])
    expect(laptop.locator("#tables")).to_contain_text(re.compile("Read by OCR.*may have lost its decimal sign"))
    expect(button(laptop, "Table, 1 to check")).to_be_visible()
    ink, mark = ink_under(laptop, site, laptop.locator("figure i.doubtful"))
    assert ink == pytest.approx(mark, abs=6)

    open_page(laptop, site, "cargo.pdf", view="tables")
    expect(laptop.locator("td.conflict")).to_have_text(["120", "340", "215", "695"])
    expect(laptop.locator("#tables li")).to_contain_text("add up to 675, not 695")


def test_an_invoice_shows_its_fields_where_they_are_printed(tab, site):
    open_page(tab, site, "invoice.pdf")
    number, total = (tab.locator(f"[data-field={name}]") for name in ("number", "total"))
    expect(number.locator("bdi")).to_have_text("2041")
    expect(tab.locator("[data-field=date] bdi")).to_have_text("2025-03-14")
    expect(total).to_have_text("Total, on page 2119.00")
    ink, mark = ink_under(tab, site, tab.locator("figure i.field[title=Number]"))
    assert ink == pytest.approx(mark, abs=6)
    press(tab, total)
    expect(tab.locator("h2")).to_contain_text("page 2 of 2")
    expect(tab.locator("figure i.field[title=Total]")).to_be_in_viewport()
    assert tab.locator("figure i.field[title=Number]").count() == 0
    open_page(tab, site, "cargo.pdf")
    expect(button(tab, "Table, 4 to check")).to_be_visible()
    expect(tab.locator("#fields")).to_be_hidden()


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_libreoffice_opens_a_csv_with_numbers_as_numbers_and_runs_nothing(site, tmp_path):
    file = save(tmp_path / "table.csv", request(site.url, "table.csv", path=site.pdfs / "balances.pdf").body)
    as_utf_8 = "--infilter=CSV:44,34,76"  # with no window there is no import dialog, which would ask for the encoding
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", as_utf_8, "--convert-to", "ods", file], cwd=tmp_path, check=True, timeout=300
    )
    content = ElementTree.fromstring(zipfile.ZipFile(tmp_path / "table.ods").read("content.xml"))
    cells = []
    for cell in content.iterfind(".//{*}table-cell"):
        attributes = {name.rpartition("}")[2]: value for name, value in cell.attrib.items()}
        assert "formula" not in attributes
        cells.append(float(attributes["value"]) if "value" in attributes else "".join(cell.itertext()))
    assert cells[3:] == ["Café Zoë", -1250.5, "'=1+1", "Tugs", 41.9, "'@SUM(A1)"]


@pytest.mark.skipif(not shutil.which("firefox-esr") and not shutil.which("firefox"), reason="needs Firefox on PATH")
def test_in_firefox(site, sail, tmp_path):
    def texts(selector):
        return firefox.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)", [selector]
        )

    def once(selector):
        Wait(firefox, timeout=90).until(lambda _: texts(selector))
        return firefox.find_element(By.CSS_SELECTOR, selector)

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    options = {"headless": True, "workspace": str(tmp_path), "gecko_log": str(tmp_path / "firefox.log")}
    firefox = Marionette(port=free_port(), bin=program, app="fxdesktop", **options)
    try:
        firefox.start_session()
        firefox.set_window_rect(width=1280, height=800)
        firefox.navigate(site.url)
        once("input").send_keys("Gannet Chandlers invoice", Keys.ENTER)
        once("figure i.hit")
        assert once("figure img").get_property("naturalWidth") > 400
        once("figure i.field")
        once("#show-tables:not([hidden])").click()
        assert texts("#tables th") == ["Item", "Count", "Amount"]
        once("li:nth-child(2) a").click()
        firefox.refresh()
        firefox.go_back()
        once("li:first-child a[aria-current]")
        once("figure i.hit")
        assert texts("h2") == ["invoice.pdf page 1 of 2"]

        sail_pdf.write_review(site.pdfs.parent / "pages", tmp_path / "report.html", limit=2, workers=1, spark=sail)
        firefox.navigate((tmp_path / "report.html").as_uri())
        once("i.number:not(.crowded)")
        once("input").send_keys("ledger")
        assert texts("#absent p") == ["ledger.pdf is in the table, but not shown. Pages 1–30: beyond --limit (typed)."]
    finally:
        firefox.cleanup()


# The server.


def test_refusals(site):
    root, stranger = re.sub(r"[^/]+/$", "", site.url), typed_pdf(site.pdfs.parent / "not-indexed.pdf", "Private")
    assert {request(root, route).status for route in ("", "api/status", "wrong/", "wrong/api/status", "%FF/")} == {403}
    assert request(site.url, "api/status", host="evil.example").status == 403
    for route in "original", "picture", "api/page", "api/tables", "api/fields", "table.csv":
        assert request(site.url, route, path=stranger, page=1).status == 404
    assert request(site.url, "picture", path=site.pdfs / "reports/annual.pdf", pixels="1e12").status == 400
    assert "default-src 'none'" in request(site.url, "").headers["Content-Security-Policy"]


def test_five_people_get_their_own_hits(site):
    asked = {
        "+walrus": "sideways.pdf",
        "+zebra": f"{HOSTILE}.pdf",
        "+timber": "cargo.pdf",
        "+slipway": "annual.pdf",
        "+pilotage": "invoice.pdf",
    }
    with ThreadPoolExecutor(5) as pool:
        found = pool.map(lambda question: files_found(site.url, question), list(asked) * 2)
    assert list(found) == [[file] for file in asked.values()] * 2
    assert site.first_status["updating"]
