"""Finding PDFs, and naming what could not be searched."""

from sail_pdf.core.inputs import list_pdfs
from sail_pdf.core.pruning import gone_from
from support import save, typed_pdf

ODD_NAME = "報告 [final] 100% #2 it's.PDF"


def test_inputs_are_files_folders_globs_and_urls(tmp_path):
    def names(*inputs, exclude=()):
        return [file.path.removeprefix(f"{pdfs}/") for file in list_pdfs(list(map(str, inputs)), print, exclude)]

    pdfs = tmp_path
    for name in ("2023/report.pdf", "2024/report.pdf", ODD_NAME):
        save(pdfs / name, b"")
    assert names(pdfs / ODD_NAME) == names((pdfs / ODD_NAME).as_uri()) == [ODD_NAME]
    assert names(pdfs / "20*") == names(pdfs / "**" / "rep*.pdf") == ["2023/report.pdf", "2024/report.pdf"]
    assert names(pdfs / "2023", pdfs / "2023" / "report.pdf") == ["2023/report.pdf"]
    assert names(pdfs / "20*", exclude=["2023"]) == names(pdfs / "20*", exclude=["?023/*.pdf"]) == ["2024/report.pdf"]
    assert ODD_NAME not in names(pdfs, exclude=[ODD_NAME])


def test_prune_stays_within_a_glob(tmp_path):
    typed_pdf(tmp_path / "2023" / "a.pdf", "Here")
    paths = [f"{tmp_path}/{name}" for name in ("2023/a.pdf", "2023/b.pdf", "2023/deep/c.pdf", "other/d.pdf")]
    assert gone_from([f"{tmp_path}/20*/*.pdf"], paths, print) == {paths[1]}
    assert gone_from([f"{tmp_path}/20*"], paths, print) == {paths[1], paths[2]}
