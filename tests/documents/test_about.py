"""What a PDF says about itself, as producers really write it."""

from datetime import UTC, datetime

import pytest
from pikepdf import Dictionary, Name

import sail_pdf
from drawn import drawn, text
from sail_pdf.documents.about import MOST_ANNOTATIONS, date_of
from support import rows_of, save

PAGE = [text(60, 100, "The ferry leaves at nine.")]
XMP = """<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreateDate="2021-03-04T10:00:00.5+01:00">
<dc:title><r:Alt><r:li>Fährplan</r:li><r:li>Timetable</r:li></r:Alt></dc:title>
<dc:creator><r:Seq><r:li>Board</r:li><r:li>Clerk</r:li></r:Seq></dc:creator></r:Description></r:RDF></x:xmpmeta>"""


def link(**keys):
    return {"Subtype": Name.Link, "Rect": [60, 740, 100, 752], **keys}


def furnish(pdf):
    pdf.docinfo.Title, pdf.docinfo.Author, pdf.docinfo.CreationDate = "Zeitplan 梨\0", "Quillon", "D:20200102"
    pdf.attachments["ledger.xlsx"] = b"data"
    mark = pdf.make_indirect(Dictionary(Title="Jetties", Dest=[pdf.pages[1].obj, Name.Fit]))
    mark.Next = mark.First = mark
    pdf.Root.Outlines = Dictionary(First=mark, Last=mark)


def with_xmp(data):
    return lambda pdf: setattr(pdf.Root, "Metadata", pdf.make_stream(data, Type=Name.Metadata))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sail):
    folder = tmp_path_factory.mktemp("about")
    notes = [
        link(A=Dictionary(S=Name.URI, URI="https://tides.example/a")),
        link(Subtype=Name.Text, Contents="Ask Wendeline"),
    ]
    files = {
        "info": drawn(PAGE, PAGE, annotations=notes, change=furnish),
        "xmp": drawn(PAGE, change=with_xmp(XMP.encode())),
        "broken": drawn(PAGE, annotations=[link(A=7, Rect="no"), link(Dest=[9])], change=with_xmp(b"<x")),
        "links": drawn(PAGE, annotations=[notes[0]] * 100_000 + notes[1:]),
    }
    for name, data in files.items():
        save(folder / "pdfs" / f"{name}.pdf", data)
    notices = sail_pdf.write_pages(folder / "pdfs", folder / "pages", spark=sail).notices
    assert notices == [f"Attachments not read, in {folder}/pdfs/info.pdf: ledger.xlsx"]
    return folder


def test_it_is_read_or_left_null_and_stays_out_of_the_text(folder):
    broken, first, second, links, xmp = rows = rows_of(folder / "pages")
    assert {(row["status"], row["text"]) for row in rows} == {("ok", "The ferry leaves at nine.")}
    assert first["document"] == second["document"]
    assert list(first["document"].values()) == [
        "Zeitplan 梨",
        "Quillon",
        None,
        datetime(2020, 1, 2, tzinfo=UTC),
        None,
        ["ledger.xlsx"],
    ]
    assert list(xmp["document"].values())[:4] == ["Fährplan", "Board; Clerk", None, datetime(2021, 3, 4, 9, tzinfo=UTC)]
    assert [tuple(own.values()) for own in first["annotations"] + second["annotations"]] == [
        ("note", "Ask Wendeline", None, 60, 82, 20, 20),  # its icon
        ("link", None, "https://tides.example/a", 60, 90, 40, 12),
        ("bookmark", "Jetties", "#page=2", None, None, None, None),
    ]
    assert broken["document"]["title"] is None and not any(own["text"] for own in broken["annotations"])
    assert len(links["annotations"]) == MOST_ANNOTATIONS and links["annotations"][0]["kind"] == "note"


@pytest.mark.parametrize("source", ["pages", "pdfs/info.pdf"])
def test_keywords_find_it_and_the_hit_says_where(folder, tmp_path, sail, source):
    sail_pdf.write_index(folder / source, tmp_path / "index", spark=sail)
    words = {
        "zeitplan": "title",
        "quillon": "author",
        "jetties": "bookmark",
        "wendeline": "note",
        "tides": "link",
        "xlsx": "attachment",
    }
    with sail_pdf.SearchIndex(tmp_path / "index", spark=sail) as index:
        for word, place in words.items():
            hit = index.search(word, path="info.pdf")[0]
            assert (hit.found_in, hit.page, hit.author) == (place, 1 + (place == "bookmark"), "Quillon")
            assert word in hit.text.lower()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("D:20200102030405-05'30'", "2020-01-02 08:34:05"),
        ("D:20200102030405Z00'00'", "2020-01-02 03:04:05"),
        ("20200102030405+01", "2020-01-02 02:04:05"),
        ("D:2020", "2020-01-01 00:00:00"),
        ("Thu Jan  2 03:04:05 2020", "2020-01-02 03:04:05"),
        *(
            (written, None)
            for written in ("D:00000000000000", "D:20201345", "D:191000102030405", "1/2/2020", "", "soon")
        ),
    ],
)
def test_dates(written, meant):
    assert date_of(written) == (meant and datetime.fromisoformat(meant).replace(tzinfo=UTC))
