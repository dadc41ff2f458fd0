import random

import pytest

from sail_pdf.export.names import file_name, stems_of


def stems(*names, folders=("/in",)):
    return [stems_of([f"/in/{name}" for name in names], folders)[f"/in/{name}"] for name in names]


def test_names_mirror_the_folders_beneath_the_inputs():
    assert stems("2024/a.pdf") == ["2024/a"]
    assert stems("2024/a.pdf", folders=()) == ["a"]
    assert stems("2023/a.pdf", "2024/a.pdf", folders=["/in/2024"]) == ["2023/a", "2024/a"]


def test_of_namesakes_the_usual_pdf_gets_the_plain_name():
    assert stems("a.PDF", "a.pdf", "sub/a.pdf") == ["a.PDF", "a", "sub/a"]
    assert stems("photo.jpg", "photo.PDF") == ["photo.jpg", "photo"]


@pytest.mark.parametrize("seed", range(3))
def test_names_differ_on_every_file_system_and_whatever_the_order(seed):
    names = ["a.pdf", "A.pdf", "a.PDF", "a.pdf.pdf", "a.PDF.pdf", "a.jpg", "a.jpg.pdf", "\xe9.pdf", "e\u0301.pdf"]
    expected = dict(zip(names, stems(*names), strict=True))
    assert len({stem.lower().replace("e\u0301", "\xe9") for stem in expected.values()}) == len(names)
    random.Random(seed).shuffle(names)
    assert dict(zip(names, stems(*names), strict=True)) == expected


def test_no_key_leads_out_of_the_folder():
    found = stems_of(["s3://bucket/in/../../../../etc/a.pdf", "s3://bucket/in/b.pdf"], [])
    assert list(found.values()) == ["etc/a", "s3/bucket/in/b"]


def test_only_a_name_that_is_too_long_is_cut():
    long, alike = "账" * 81, "账" * 80 + "单"
    assert file_name(f"2024/{long}", ".md") == f"2024/{long}.md"
    names = {file_name(stem, "-page-1-table-1.csv") for stem in (long, alike)}
    assert len(names) == 2
    assert all(len(name.encode()) <= 255 and name.endswith("-page-1-table-1.csv") for name in names)
