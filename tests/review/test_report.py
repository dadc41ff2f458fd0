"""The ocr-review command, and its report in a real browser."""

import base64
import io
import re
import stat
from types import SimpleNamespace

import fsspec
import pikepdf
import pyarrow.parquet as pq
import pytest
from PIL import Image, ImageDraw
from searchable.tables import row_of, words_of, write_table

import sail_pdf
from drawn import SENTENCES, drawn, paragraph, table, text
from sail_pdf.core.errors import UsageError
from sail_pdf.pages.types import Page
from sail_pdf.review.card import card_html, pixels_for
from sail_pdf.review.findings import Cause
from sail_pdf.review.overview import errors_html
from support import REVIEW, ROOT, rows_of, run_script, save, scanned_pdf, typed_pdf, unix_only

HOSTILE = "<script>document.title='ran'</script>"
HOSTILE_NAME = "<img src=x onerror=\"document.title='ran'\"> März.pdf"
INK = {"text": "ink", "line": 1, "score": 0.6, "x": 40, "y": 30, "width": 80, "height": 20, "angle": 0}


def blotted(path, pages=1):
    """A scan of 400 by 200 points that is white but for the box of INK."""
    picture = Image.new("L", (400, 200), "white")
    ImageDraw.Draw(picture).rectangle((40, 30, 120, 50), "black")
    return scanned_pdf(path, *[picture] * pages, size=(400, 200))


def page_of(path, page=1, **columns):
    return row_of(path, page, **{"height": 200, "words": [INK], "text": "ink"} | columns)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    scans = folder / "scans"
    book = blotted(scans / "shelf/book.pdf", 8)
    for name in "locked", "shut":
        with pikepdf.open(book) as pdf:
            pdf.save(scans / f"{name}.pdf", encryption=pikepdf.Encryption(user=f"{name}-key", owner="owner"))
    graded = words_of(["sure fine doubtful good poor"], centre=(200, 100))
    for word, score in zip(graded, [0.99, 0.95, 0.8, 0.97, 0.79], strict=True):
        word["score"] = score
    nothing = {"confidence": None, "words": None, "text": None}
    failed = nothing | {"status": "error", "source": None}
    hostile = [INK | {"text": text} for text in (HOSTILE, "</p>&amp;", "梨", "園")]
    rows = [
        page_of(book, 1, confidence=0.6, words=graded),
        *(page_of(book, 2 + turn, confidence=0.7, rotation=90 * turn) for turn in range(4)),
        page_of(book, 6, confidence=1.0),
        page_of(book, 7, **nothing | {"status": "blank"}),
        page_of(book, 8, **nothing | {"source": "text"}),
        page_of(
            blotted(scans / "stained.pdf"), **nothing | {"status": "unreadable", "words": [], "error": "too faint"}
        ),
        page_of(blotted(scans / "a.pdf"), confidence=0.65, words=hostile, text="梨園"),
        *(page_of(scans / f"{name}.pdf", confidence=0.9) for name in ("locked", "shut")),
        page_of(blotted(scans / "changed.pdf"), confidence=0.9),
        page_of(blotted(scans / "gone.pdf"), confidence=0.85) | {"path": f"{scans.as_posix()}/{HOSTILE_NAME}"},
        *(page_of(save(scans / f"empty-{n}.pdf", b""), None, **failed, error="the file is empty") for n in range(2)),
        page_of(blotted(scans / "odd.pdf"), **failed, error=HOSTILE),
    ]
    blotted(scans / "changed.pdf", 2)
    out = folder / "new folder/report.html"
    pages = write_table(folder / "pages", rows)
    done = run_script(REVIEW, pages, "--out", out, "--limit", 11, "--password", "locked-key")
    return SimpleNamespace(path=out, done=done)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(offline=True)


@pytest.fixture
def page(tab, report):
    """The report, freshly opened. It may fetch nothing and raise nothing."""
    surprises = []
    tab.on("request", lambda request: surprises.append(request.url) if request.url != report.path.as_uri() else None)
    tab.on("console", lambda message: surprises.append(message.text))
    tab.on("pageerror", lambda error: surprises.append(error))
    tab.mouse.move(0, 0)
    tab.goto(report.path.as_uri())
    yield tab
    assert surprises == []


def card(page, heading):
    return page.locator("article").filter(has=page.locator("h3", has_text=heading))


def test_the_command_prints_totals_and_names_missing_pictures(report):
    assert re.findall(r"^(\D+?) +([\d.]+)$", report.done.stdout.split("\n\n")[0], re.MULTILINE) == [
        ("Files", "10"),
        ("Pages", "15"),
        ("Read by OCR", "11"),
        ("Text layer", "1"),
        ("Blank", "1"),
        ("Skipped", "0"),
        ("Unreadable", "1"),
        ("Errors", "3"),
        ("Mean confidence", "0.782"),
    ]
    assert report.done.stderr.count("No picture of") == 3
    assert "locked-key" not in report.path.read_text(encoding="utf-8") + report.done.stdout + report.done.stderr


def test_overview_and_order(page):
    bars = dict(text.split()[1:] for text in page.locator(".bars div").all_inner_texts())
    expected = {"0.5": "6", "0.8": "1", "0.9": "3", "0.998": "1"}
    assert bars == dict.fromkeys(["0.95", "0.97", "0.98", "0.99", "0.995"], "0") | expected
    assert "empty-0.pdf, empty-1.pdf" in page.locator("td").first.inner_text()
    assert re.search(r"/pages · 20\d\d-", page.locator(".path").first.inner_text())
    cells = [text.split("\n")[0] for text in page.locator("td").all_inner_texts()]
    assert cells == ["the file is empty", "2", "2", HOSTILE, "1", "1"]
    assert page.locator("h3").all_inner_texts() == [
        "stained.pdf page 1",
        "shelf/book.pdf page 1",
        "a.pdf page 1",
        *(f"shelf/book.pdf page {number}" for number in range(2, 6)),
        *(f"{name} page 1" for name in (HOSTILE_NAME, "changed.pdf", "locked.pdf", "shut.pdf")),
    ]
    for name, cause in (HOSTILE_NAME, "is gone"), ("changed.pdf", "has changed"), ("shut.pdf", "is locked"):
        assert cause in card(page, name).locator("header").inner_text()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 500)") == [True] * 8


def test_names_and_text_stay_text(page):
    assert card(page, re.compile("^a.pdf")).locator(".text").inner_text() == f"{HOSTILE} </p>&amp; 梨園"
    assert (page.title(), page.locator("script").count()) == ("OCR review", 1)


def test_boxes_are_coloured_by_score_and_pointing_marks_both_ways(page):
    book = card(page, "book.pdf page 1")
    boxes, words = book.locator("figure i"), book.locator(".text span")
    colours = boxes.evaluate_all("boxes => boxes.map(box => getComputedStyle(box).outlineColor)")
    assert [colours.index(colour) for colour in colours] == [0, 0, 2, 0, 4]
    for pointed, other, index in (words, boxes, 2), (boxes, words, 4):
        pointed.nth(index).hover()
        outlines = other.evaluate_all("all => all.map(each => getComputedStyle(each).outline.includes('solid 3px'))")
        assert outlines == [place == index for place in range(5)]
    assert book.locator("output").inner_text() == "poor scored 0.790"


def test_pages_are_turned_upright_with_their_boxes_on_the_ink(page):
    for turn, corner in enumerate([(0, 0), (1, 0), (1, 1), (0, 1)]):
        figure = card(page, f"book.pdf page {2 + turn}").locator("figure")
        data = base64.b64decode(figure.locator("img").get_attribute("src").split(",")[1])
        picture = Image.open(io.BytesIO(data)).convert("L")
        left, top, right, bottom = picture.point(lambda shade: shade < 128).getbbox()
        assert (round(left / picture.width), round(top / picture.height)) == corner
        image, box = figure.locator("img").bounding_box(), figure.locator("i").bounding_box()
        placed = box["x"] - image["x"], box["y"] - image["y"], box["width"], box["height"]
        scale = image["width"] / picture.width
        assert placed == pytest.approx([scale * side for side in (left, top, right - left, bottom - top)], abs=5)


def test_the_keyboard_filters_and_walks_pages_and_words(page):
    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.locator("article:focus h3").all_inner_texts() + page.locator("span.marked").all_inner_texts()

    assert after("j", "j", "j", "k") == ["shelf/book.pdf page 1"]
    assert after("ArrowRight", "ArrowRight")[1] == "fine"
    assert after("n")[1] == "doubtful"
    assert after("n", "n", "ArrowLeft")[1] == "good"
    assert after("Escape", "/", *"LOCKed", "Enter") == ["locked.pdf page 1"]
    assert page.locator("article:visible").count() == 1
    assert page.locator("nav output").inner_text() == "1 of 11"
    after("/", "Escape")
    assert page.locator("article:visible").count() == 11


def test_a_key_or_a_click_zooms_in_steps_and_the_marked_word_stays_in_view(page):
    book = card(page, "book.pdf page 1")
    widths = [book.locator("img").bounding_box()["width"]]
    for key in "j", "j", "n", "n", "z", "z", "Z":
        page.keyboard.press(key)
        widths += [book.locator("img").bounding_box()["width"]] * (key in "zZ")
    assert [width / widths[0] for width in widths] == pytest.approx([1, 1.5, 2.25, 1.5], abs=0.05)
    pane, box = book.locator(".pane").first.bounding_box(), book.locator("i.marked").bounding_box()
    assert pane["x"] < box["x"] < box["x"] + box["width"] < pane["x"] + pane["width"]
    page.mouse.click(pane["x"] + 20, pane["y"] + 8)
    assert book.locator("img").bounding_box()["width"] > 2 * widths[0]


def test_it_keeps_your_place(page):
    far = card(page, "changed.pdf")
    far.evaluate("card => card.scrollIntoView({block: 'center'})")
    page.keyboard.press("n")
    page.mouse.move(300, 300, steps=4)
    assert far.locator("span.marked").count() == 1
    page.keyboard.press("/")
    page.keyboard.type("book")
    assert 0 < card(page, "book.pdf page 1").bounding_box()["y"] < page.viewport_size["height"]
    card(page, "book.pdf page 1").locator("span").nth(1).click()
    page.mouse.move(5, 5)
    assert page.locator("span.marked").inner_text() == "fine"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("empty-1", "empty-1.pdf is in the table, but not shown. It failed: the file is empty."),
        ("nowhere", "No file in the table has that name."),
        ("=’RAN’”>  marz", ""),
        ("scans", "No file in the table has that name."),  # the folder that all share, and no name shows
        ("stained", ""),
    ],
)
def test_the_filter_says_why_a_file_is_not_shown(page, typed, said):
    page.get_by_label("Filter by file").fill(typed)
    assert page.locator("#absent").inner_text().strip() == said
    assert bool(page.locator("article:visible").count()) != bool(said)


def test_every_page_is_accounted_for(page, report):
    account = "5 of its 8 pages shown. Page 6: beyond --limit (read by OCR). Page 7: blank."
    account += " Page 8: typed, with no blocks to check."
    assert card(page, "book.pdf page 1").locator(".note").all_inner_texts() == [account]
    assert card(page, "stained.pdf").locator("header .note").all_inner_texts() == ["Cause: too faint."]
    told = (
        "11 of 15 pages shown. The others: 1 beyond --limit (read by OCR); 1 blank; 1 failed; 1 typed, with no blocks"
    )
    assert page.locator("#shown").inner_text().startswith(told)
    for typed in "shelf/", card(page, "book.pdf page 1").locator("h3").get_attribute("title"):
        page.get_by_label("Filter by file").fill(typed)
        assert page.locator("#absent").inner_text().strip() == f"shelf/book.pdf: {account}"
        assert page.locator("article:visible").count() == 5


def test_on_a_phone_without_scripts_and_in_print(browser, report):
    phone = browser.new_page(viewport={"width": 320, "height": 640}, has_touch=True)
    phone.goto(report.path.as_uri())
    assert phone.evaluate("document.documentElement.scrollWidth") == 320
    card(phone, "book.pdf page 1").locator("span.poor").tap()
    assert phone.locator("i.marked").count() == 1
    phone.emulate_media(media="print")
    assert phone.locator(".pane").evaluate_all("panes => panes.every(pane => pane.scrollHeight <= pane.offsetHeight)")
    bare = browser.new_page(java_script_enabled=False)
    bare.goto(report.path.as_uri())
    assert card(bare, "book.pdf page 1").locator("span.doubtful, span.poor").all_inner_texts() == ["doubtful", "poor"]


def test_small_print_stays_legible_and_noise_keeps_to_a_budget(tmp_path):
    words = words_of(["a newspaper's crowded column"] * 1450, size=5, score=0.9)
    crowded = Page.from_row(page_of(blotted(tmp_path / "a.pdf"), words=words, width=1190, height=1684))
    assert (pixels_for(crowded) / 1190 / 1684) ** 0.5 * 5 >= 12.9
    plain = Page.from_row(page_of(tmp_path / "a.pdf"))
    assert len(card_html(plain, "a.pdf", Image.effect_noise((1200, 1600), 90))) < 310_000


def test_typed_pages_show_their_blocks_and_an_unfinished_table_and_a_new_lock_are_told(tmp_path, sail, tab):
    rows = [["Route", "Fare", "Time"], ["Point", "70", "12"], ["Sands", "90", "20"]]
    content = [
        text(60, 80, "Fares", 18, "B"),
        *paragraph(60, 110, " ".join(SENTENCES)),
        *table(60, 220, rows, [90] * 3, "grid"),
    ]
    files = [save(tmp_path / "a.pdf", drawn(content)), typed_pdf(tmp_path / "b.pdf", "One", "Two")]
    sail_pdf.write_pages(files, tmp_path / "pages", spark=sail)
    sail_pdf.write_review(tmp_path / "pages", out := tmp_path / "report.html", spark=sail)
    assert "unfinished" not in out.read_text("utf-8")
    for part in (tmp_path / "pages").glob("*.parquet"):
        pq.write_table(pq.read_table(part, filters=[("page", "=", 1)]), part)
    typed_pdf(files[1], "One", password="key")
    sail_pdf.write_review(tmp_path / "pages", out, spark=sail)
    tab.goto(out.as_uri())
    assert "Pages missing from its files: 1." in tab.get_by_role("alert").inner_text()
    assert "only with its --password" in card(tab, "b.pdf").inner_text()
    assert "1 of its 2 pages shown. Page 2: not in the table yet." in card(tab, "b.pdf").inner_text()
    labels = card(tab, "a.pdf").locator("[data-block]").evaluate_all("all => all.map(own => own.dataset.label)")
    assert labels == ["1 heading 1", "2 paragraph", "3 table"] and card(tab, "a.pdf").locator("i.block").count() == 3
    assert card(tab, "a.pdf").locator("th").all_inner_texts() == rows[0]


def test_block_numbers_cover_no_word_and_typed_pages_beyond_the_limit_are_called_so(tmp_path, sail, tab):
    columns = [
        line
        for x, first_y in ((40, 60), (300, 86))
        for number, sentence in enumerate(SENTENCES)
        for line in paragraph(x, first_y + 70 * number, f"{sentence} {SENTENCES[number - 1]}", 248)
    ]
    save(tmp_path / "pdfs" / "columns.pdf", drawn(columns))
    typed_pdf(tmp_path / "pdfs" / "long.pdf", *["A page"] * 12)
    typed_pdf(tmp_path / "pdfs" / "other.pdf", "One")
    sail_pdf.write_pages(tmp_path / "pdfs", tmp_path / "pages", workers=1, spark=sail)
    sail_pdf.write_review(tmp_path / "pages", tmp_path / "report.html", limit=2, workers=1, spark=sail)
    tab.goto((tmp_path / "report.html").as_uri())
    assert "1 of its 12 pages shown. Pages 2–12: beyond --limit (typed)." in card(tab, "long.pdf").inner_text()
    shown = card(tab, "columns.pdf")
    for _ in range(2):
        tab.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        numbers, words = (
            shown.locator(boxes).evaluate_all("all => all.map(box => box.getBoundingClientRect().toJSON())")
            for boxes in ("i.number:visible", "i.sure")
        )
        assert len(numbers) == shown.locator("i.block").count() > 6
        assert not any(overlap(number, word) for number in numbers for word in words)
        tab.get_by_role("button", name="Zoom in").click()
    tab.get_by_label("Filter by file").fill("other")
    assert tab.locator("#absent").inner_text().strip().endswith("not shown. Page 1: beyond --limit (typed).")


def overlap(one, other):
    sides = ("left", "right"), ("top", "bottom")
    return all(one[start] < other[end] and other[start] < one[end] for start, end in sides)


@unix_only
def test_a_new_report_is_as_private_as_what_it_shows_and_an_old_one_keeps_its_mode(tmp_path, sail):
    def write(name):
        notices = sail_pdf.write_review(pages, tmp_path / name, workers=1, spark=sail).notices
        return stat.S_IMODE((tmp_path / name).stat().st_mode) & 0o077, len(notices)

    scan = blotted(tmp_path / "a.pdf")
    pages = write_table(tmp_path / "pages", [page_of(scan)])
    for path, mode in (tmp_path, 0o755), (scan, 0o644), (pages, 0o755), (pages / "part-1.parquet", 0o644):
        path.chmod(mode)
    by_umask = stat.S_IMODE(save(tmp_path / "probe", b"").stat().st_mode) & 0o077
    assert write("open.html") == (by_umask, 0)
    scan.chmod(0o600)
    assert write("private.html") == (0, 0)
    (tmp_path / "open.html").chmod(0o644)
    assert write("open.html") == (0o044, 1)


def test_rare_causes_are_counted_too():
    html = errors_html([Cause("the file is empty", 3, 3, ["a.pdf"])], total=10)
    assert "Rarer causes<td>7" in html


def test_a_table_without_rows(tmp_path, sail):
    summary = sail_pdf.write_review(write_table(tmp_path / "pages [1]", []), tmp_path / "report.html", spark=sail)
    assert (summary.shown, summary.totals.files) == ([], 0)
    assert "No page was read by OCR" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_wrong_usage(tmp_path):
    assert "usage:" in run_script(REVIEW, "pages", code=2, cwd=tmp_path).stderr
    for out, limit in ("scan.pdf", 1), ("report.html", -1), ("report.html", 1001):
        with pytest.raises(UsageError):
            sail_pdf.write_review(tmp_path / "pages", tmp_path / out, limit=limit)
    assert not list(tmp_path.iterdir())


def test_the_demo(tmp_path):
    done = run_script(REVIEW, cwd=tmp_path)
    assert "unreadable  flooded.pdf, page 1" in done.stdout
    assert (tmp_path / "ocr-review-sample.html").read_text(encoding="utf-8").count("<img") == 5


def test_on_apache_spark(tmp_path, apache_spark):
    pages = write_table(tmp_path / "pages", [page_of(blotted(tmp_path / "a.pdf"))])
    done = run_script(REVIEW, pages, "--out", tmp_path / "report.html", "--remote", apache_spark)
    assert done.stdout.endswith("0.990       a.pdf, page 1\n")
    assert b"data:image/webp" in (tmp_path / "report.html").read_bytes()


def test_on_a_cluster_with_everything_in_s3(tmp_path, cluster, s3):
    store, scan = fsspec.filesystem("s3", use_listings_cache=False), blotted(tmp_path / "a.pdf", 2)
    store.pipe_file(f"{s3}/scans/a [1].pdf", scan.read_bytes())
    rows = [page_of(scan, page) | {"path": f"{s3}/scans/a [1].pdf"} for page in (1, 2)]
    store.put_file(write_table(tmp_path / "pages", rows) / "part-1.parquet", f"{s3}/pages/part-1.parquet")
    sail_pdf.write_review(f"{s3}/pages", f"{s3}/report.html", remote=cluster)
    assert store.cat_file(f"{s3}/report.html").count(b"data:image/webp") == 2


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_a_released_table(release, tmp_path, sail, s3):
    pages = ROOT / "tests" / "released" / release / "pages"
    summary = sail_pdf.write_review(pages, tmp_path / "report.html", workers=1, spark=sail)
    assert summary.totals.pages == sum(row["page"] is not None for row in rows_of(pages))
    assert summary.shown[0].name == "fares.pdf"
    assert "pence.</span>" in (tmp_path / "report.html").read_text("utf-8")
