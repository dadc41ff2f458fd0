"""A damaged part is never taken for no rows."""

import shutil

import pytest

from support import OCR, REVIEW, SEARCH, SEARCHABLE, hits_of, run_here, typed_pdf

DAMAGE = {"empty": lambda data: b"", "cut": lambda data: data[: len(data) // 2]}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A table of two parts, and its index."""
    folder = tmp_path_factory.mktemp("sound")
    for word in ("lighthouse", "quay"):
        run_here(OCR, typed_pdf(folder / "pdfs" / f"{word}.pdf", f"The {word}"), "--out", folder / "work/pages")
    run_here(SEARCH, "index", folder / "work/pages", "--index", folder / "work/index")
    shutil.copytree(folder / "work", folder / "saved")
    return folder


@pytest.fixture
def work(sound):
    shutil.rmtree(sound / "work")
    return shutil.copytree(sound / "saved", sound / "work")


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_part_of_a_table_stops_the_commands_and_prunes_nothing(work, damage):
    part = min(work.glob("pages/part-1*.parquet"))
    part.write_bytes(DAMAGE[damage](part.read_bytes()))
    commands = [
        [SEARCH, "index", work / "pages", "--index", work / "index", "--prune"],
        [OCR, work.parent / "pdfs", "--out", work / "pages", "--prune"],
        [REVIEW, work / "pages", "--out", work / "report.html"],
        [SEARCHABLE, work / "pages", "--out", work / "copies"],
    ]
    for command in commands if damage == "empty" else commands[:1]:
        said = run_here(*command, code=1).stderr
        assert f"{part} is damaged" in said and "delete it and run the OCR again" in said
    assert hits_of(work / "index", "lighthouse")[0]["text"] == "The lighthouse"


@pytest.mark.parametrize(("name", "damage"), [("terms/*", "empty"), ("chunks/*", "cut"), ("index.json", "cut")])
def test_a_damaged_index_says_so_and_is_mended_by_indexing(work, name, damage):
    (file,) = (work / "index").glob(name)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    said = run_here(SEARCH, "query", "lighthouse", "--index", work / "index", "--mode", "keyword", code=1).stderr
    assert f"{file} is damaged" in said and "mends the index" in said
    assert "Mending" in run_here(SEARCH, "index", work / "pages", "--index", work / "index").stderr
    assert [hit["text"] for hit in hits_of(work / "index", "lighthouse")] == ["The lighthouse", "The quay"]
