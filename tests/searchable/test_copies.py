"""Searchable copies: one run of the command over a file of each kind, and the rest through the library."""

import io
import os
import shutil
import subprocess
from types import SimpleNamespace

import fsspec
import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytest
from pikepdf import Dictionary, Name
from PIL import Image
from searchable.tables import LINES, row_of, words_of, write_table

from sail_pdf import Error, write_pages, write_searchable
from sail_pdf.pages import stored
from sail_pdf.searchable import api as searchable
from sail_pdf.searchable.main import main
from support import LOSES_A_TASK, SEARCHABLE, picture_of, run_script, save, scanned_pdf, typed_pdf, unix_only

ODD_NAME = "2024/請求書 März's [final] 100% #2.PDF"
TYPED = {"source": "text", "words": None, "confidence": None}


def scan(path, pages=1, change=None, **saving):
    scanned_pdf(path, *[Image.effect_noise((40, 40), 30)] * pages, size=(400, 400))
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        if change:
            change(pdf)
        pdf.save(**saving)
    return path


def furnish(pdf):
    pdf.docinfo["/Title"] = "Orchard accounts"
    with pdf.open_metadata() as metadata:
        metadata["dc:title"] = "Orchard accounts"
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Second page", 1))
    link = Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Dest=[pdf.pages[1].obj, Name.Fit])
    field = pdf.make_indirect(Dictionary(Subtype=Name.Widget, Rect=[9, 9, 99, 29], FT=Name.Tx, T="name", V="Pear"))
    pdf.pages[0].Annots = [link, field]
    pdf.Root.AcroForm = Dictionary(Fields=[field])
    raw = {"Subtype": Name.Image, "Width": 64, "Height": 64, "ColorSpace": Name.DeviceGray, "BitsPerComponent": 8}
    pdf.pages[0].Resources.XObject.Raw = pdf.make_stream(bytes(64 * 64), **raw)


def sign(pdf):
    signature = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"\0")
    pdf.Root.AcroForm = Dictionary(Fields=[pdf.make_indirect(Dictionary(FT=Name.Sig, T="signer", V=signature))])


def text_of(source, page=1, password=None):
    with pdfium.PdfDocument(source, password) as pdf:
        return " ".join(pdf[page - 1].get_textpage().get_text_range().split())


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def counts_of(summary):
    return tuple(map(summary.count, ("written", "kept", "skipped")))


def note_on(name, done):
    (line,) = [line for line in done.stdout.splitlines() if f"/{name}: " in line]
    return line


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """One run over a file of each kind."""
    folder = tmp_path_factory.mktemp("archive")
    scans, out = folder / "scans", folder / "out"
    locks = {"locked": ("secret", 6), "old-lock": ("sécret", 4), "owner-only": ("", 6), "other-lock": ("other", 6)}
    rows = [row_of(scan(scans / name)) for name in ("2023/report.pdf", "2024/report.pdf", ODD_NAME)]
    for name, (user, revision) in locks.items():
        lock = pikepdf.Encryption(user=user, owner="owner", R=revision, allow=pikepdf.Permissions(print_highres=False))
        rows.append(row_of(scan(scans / f"{name}.pdf", encryption=lock)))
    rows += [row_of(scan(scans / f"{name}.pdf")) for name in ("changed", "disguised", "gone", "occupied", "touched")]
    furnished = scan(scans / "furnished.pdf", 2, furnish, compress_streams=False)
    rows += [
        row_of(furnished),
        row_of(furnished, 2, **TYPED),
        row_of(scan(scans / "packed.pdf", object_stream_mode=pikepdf.ObjectStreamMode.generate)),
        row_of(scan(scans / "signed.pdf", change=sign)),
        row_of(scan(scans / "signed-typed.pdf", change=sign), **TYPED),
        row_of(typed_pdf(scans / "typed.pdf", "Typed by hand"), **TYPED),
        row_of(scan(scans / "half-read.pdf", 3), 2),
        row_of(
            save(scans / "empty.pdf", b""), None, status="error", error="the file is empty", source=None, words=None
        ),
        row_of(save(scans / "broken.pdf", b"%PDF-1.7 and no more")),
    ]
    (scans / "gone.pdf").unlink()
    os.utime(scans / "touched.pdf", (0, 0))
    save(scans / "changed.pdf", (scans / "changed.pdf").read_bytes() + b"\n")
    before = (scans / "disguised.pdf").stat()
    save(scans / "disguised.pdf", (scans / "disguised.pdf").read_bytes()[:-1] + b" ")
    os.utime(scans / "disguised.pdf", ns=(before.st_atime_ns, before.st_mtime_ns))
    save(out / "occupied.pdf", b"someone's own file")
    originals = snapshot(scans)
    table = write_table(folder / "pages", rows)
    passwords = ["--password", "sécret"]
    done = run_script(SEARCHABLE, table, "--out", out, *passwords, env={"SAIL_PDF_PASSWORD": "secret"})
    return SimpleNamespace(scans=scans, out=out, rows=rows, done=done, originals=originals)


def test_copies_mirror_the_folders_and_originals_stay(archive):
    for name in "2023/report.pdf", "2024/report.pdf", ODD_NAME, "packed.pdf", "touched.pdf":
        assert text_of(archive.out / name) == " ".join(LINES)
    assert text_of(archive.out / "typed.pdf") == "Typed by hand"
    assert snapshot(archive.scans) == archive.originals
    assert archive.done.stdout.endswith("Copies written: 13. Already done: 0. Skipped: 7.\n")
    assert len(snapshot(archive.out)) == 13 + 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("changed.pdf", "has changed"),
        ("disguised.pdf", "has changed"),
        ("gone.pdf", "is gone"),
        ("other-lock.pdf", "no password given opens it"),
        ("empty.pdf", "the file is empty"),
        ("broken.pdf", "the file is damaged"),
    ],
)
def test_what_cannot_be_copied_is_reported_and_skipped(archive, name, cause):
    assert cause in note_on(name, archive.done)
    assert not (archive.out / name).exists()


def test_a_file_in_the_way_is_left_alone(archive):
    assert "in the way" in note_on("occupied.pdf", archive.done)
    assert (archive.out / "occupied.pdf").read_bytes() == b"someone's own file"


def test_a_half_read_file_says_so(archive):
    assert "2 of its pages have not been read" in note_on("half-read.pdf", archive.done)
    assert [bool(text_of(archive.out / "half-read.pdf", page)) for page in (1, 2, 3)] == [False, True, False]


def test_locks_stay_with_both_passwords_and_their_permissions(archive):
    for name, password in ("locked.pdf", "secret"), ("old-lock.pdf", "sécret"), ("owner-only.pdf", ""):
        assert text_of(archive.out / name, password=password) == " ".join(LINES)
        with pikepdf.open(archive.out / name, password="owner") as pdf:
            assert pdf.owner_password_matched
            assert not pdf.allow.print_highres
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open(archive.out / "locked.pdf")
    assert "secret" not in archive.done.stdout + archive.done.stderr


def test_a_signature_is_reported_broken_unless_there_is_nothing_to_add(archive):
    assert "signature no longer holds" in note_on("signed.pdf", archive.done)
    assert archive.done.stdout.count("signature") == 1
    assert (archive.out / "signed-typed.pdf").read_bytes() == (archive.scans / "signed-typed.pdf").read_bytes()


def test_all_else_in_the_file_stays(archive):
    def parts(pdf):
        first, second = pdf.pages
        with pdf.open_outline() as outline:
            bookmarks = [(item.title, pikepdf.Page(item.destination[0]).index) for item in outline.root]
        return {
            "pictures": {name: image.read_raw_bytes() for name, image in first.Resources.XObject.items()},
            "metadata": (pdf.docinfo.Title, pdf.Root.Metadata.read_bytes()),
            "bookmarks": bookmarks,
            "link": pikepdf.Page(first.Annots[0].Dest[0]).index,
            "field": (pdf.Root.AcroForm.Fields[0].V, first.Annots[1].T),
            "typed page": (second.Contents.read_raw_bytes(), set(second.Resources.get("/Font", {}).keys())),
        }

    with pikepdf.open(archive.scans / "furnished.pdf") as before, pikepdf.open(archive.out / "furnished.pdf") as after:
        assert parts(after) == parts(before)


@pytest.mark.skipif(not shutil.which("qpdf"), reason="needs qpdf")
def test_qpdf_accepts_the_copies(archive):
    for name in "furnished.pdf", "packed.pdf", "typed.pdf", "owner-only.pdf":
        assert subprocess.run(["qpdf", "--check", archive.out / name], capture_output=True).returncode == 0


def test_a_rerun_does_only_what_changed_and_spares_an_edited_copy(tmp_path, sail):
    scans, out = tmp_path / "scans", tmp_path / "out"
    rows = [row_of(scan(scans / "2024" / f"{name}.pdf")) for name in ("reread", "edited", "deleted", "same")]
    rows.append(row_of(scan(scans / "2024/locked.pdf", encryption=pikepdf.Encryption(user="secret", owner="owner"))))
    rows.append(row_of(scan(scans / "2024/signed.pdf", change=sign), **TYPED))
    write_searchable(write_table(tmp_path / "pages", rows), out, root=scans, password="secret", spark=sail)
    (out / "2024/deleted.pdf").unlink()
    with (out / "2024/edited.pdf").open("ab") as file:
        file.write(b"% a viewer appends its notes\nstartxref\n9\n%%EOF\n")
    before = snapshot(out)

    for row in rows[:2]:
        row["words"] = words_of(["a better reading"])
    rows.append(row_of(scan(scans / "2025/new.pdf")))
    assert counts_of(write_searchable(write_table(tmp_path / "pages", rows), out, spark=sail)) == (3, 3, 1)
    touched = {path.name for path, state in snapshot(out).items() if before.get(path) != state}
    assert touched == {"reread.pdf", "deleted.pdf", "new.pdf"}
    assert text_of(out / "2024/reread.pdf") == "a better reading"


def test_the_originals_folder_is_refused_as_out(tmp_path, sail):
    table = write_table(tmp_path / "pages", [row_of(scan(tmp_path / "scans" / "a.pdf"))])
    before = snapshot(tmp_path)
    with pytest.raises(Error, match="original"):
        write_searchable(table, tmp_path / "scans/../scans", spark=sail)
    assert snapshot(tmp_path) == before


def test_an_out_that_cannot_be_written_fails_the_run(tmp_path, sail):
    table = write_table(tmp_path / "pages", [row_of(scan(tmp_path / name)) for name in ("in/a.pdf", "in/sub/b.pdf")])
    with pytest.raises(Error, match="cannot write"):
        write_searchable(table, tmp_path / "in/a.pdf/out", spark=sail)
    save(tmp_path / "out/sub", b"a file where a folder is needed")
    with pytest.raises(searchable.CopiesNotWritten) as failure:
        write_searchable(table, tmp_path / "out", spark=sail)
    assert [copy.result for copy in failure.value.summary.copies] == ["written", "unwritten"]


@pytest.mark.parametrize(
    ("paths", "copies"),
    [
        (["/a/b/one.pdf"], ["one.pdf"]),
        (["/a/scan/one.pdf", "/a/scans/one.pdf"], ["scan/one.pdf", "scans/one.pdf"]),
        (["/a/one.pdf", "s3://bucket/one.pdf"], ["a/one.pdf", "s3/bucket/one.pdf"]),
        (["C:/one.pdf", "D:/one.pdf"], ["C/one.pdf", "D/one.pdf"]),
    ],
)
def test_where_copies_go(paths, copies):
    assert list(searchable.mirror(paths, None, "/out").values()) == [f"/out/{name}" for name in copies]


def test_a_root_that_misses_a_file_is_refused():
    with pytest.raises(Error, match="beneath --root"):
        searchable.mirror(["/a/scans/one.pdf"], "/a/scan", "/out")


def test_rounds_are_bounded_and_never_split_a_file():
    half = stored.ROUND_PAGES // 2
    counts = {"d": 1, "a": half, "b": half, "c": 5 * half}
    assert list(searchable.rounds_of(counts)) == [["a", "b"], ["c"], ["d"]]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("_pages.json", b'{"format": 99}', "newer format"),
        ("_pages.json", b"{", "damaged"),
        ("part-0.parquet", b"not Parquet", "damaged"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused(tmp_path, name, data, cause):
    save(write_table(tmp_path, []) / name, data)
    with pytest.raises(Error, match=cause):
        write_searchable(str(tmp_path), tmp_path.with_name("out"))


def test_wrong_folders_and_usage(tmp_path, monkeypatch, capsys):
    with pytest.raises(Error, match="not a folder"):
        write_searchable(str(tmp_path / "missing"), tmp_path.with_name("out"))
    with pytest.raises(Error, match="lacks the columns"):
        write_searchable(str(tmp_path), tmp_path.with_name("out"))
    monkeypatch.setattr("sys.argv", ["sail-pdf-searchable", str(tmp_path)])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert "--out is needed" in capsys.readouterr().err


def test_the_demo_leaves_nothing(tmp_path):
    done = run_script(SEARCHABLE, cwd=tmp_path)
    assert "text of the copy: Received: twelve crates of pears. Paid in full." in done.stdout
    assert not list(tmp_path.iterdir())


def test_after_real_ocr_a_search_marks_the_ink_of_the_word(tmp_path, sail):
    def sideways(text):
        return picture_of(text).rotate(90, expand=True)

    line = "The orchard gave forty crates of pears this year"
    scanned_pdf(tmp_path / "scans/a.pdf", sideways(line), size=(160, 420))
    write_pages(tmp_path / "scans", tmp_path / "pages", workers=1, spark=sail)
    write_searchable((tmp_path / "pages").rename(tmp_path / "pages [1]"), tmp_path / "out", spark=sail)
    rows, columns = np.nonzero(np.array(sideways(line[:29])) != np.array(sideways(line[:22])))  # just "crates"
    with pdfium.PdfDocument(tmp_path / "out/a.pdf") as pdf:
        layer = pdf[0].get_textpage()
        assert layer.count_rects(*layer.search("crates").get_next()) == 1
        ink = columns.min() / 2, 420 - rows.max() / 2, columns.max() / 2, 420 - rows.min() / 2
        assert layer.get_rect(0) == pytest.approx(ink, abs=6)


def test_rounds_and_a_lost_task_on_a_cluster(tmp_path, cluster):
    """Three pages a round, and one failure after a task has sent a row."""
    source = LOSES_A_TASK.format(column="result", mark=str(tmp_path / "failed"))
    source += (
        "from sail_pdf.pages import stored\nfrom sail_pdf.searchable import main\nstored.ROUND_PAGES = 3\nmain.main()"
    )
    rows = [row_of(scan(tmp_path / "scans" / f"{number}.pdf")) for number in range(5)]
    arguments = [write_table(tmp_path / "pages", rows), "--out", tmp_path / "out", "--workers", 1, "--remote", cluster]
    done = run_script(save(tmp_path / "main.py", source.encode()), *arguments)
    assert (tmp_path / "failed").exists()
    assert done.stdout == "Copies written: 5. Already done: 0. Skipped: 0.\n"
    assert [text_of(path) for path in (tmp_path / "out").iterdir()] == [" ".join(LINES)] * 5


def test_on_apache_spark(tmp_path, apache_spark):
    rows = [row_of(scan(tmp_path / "scans/a.pdf")), row_of(typed_pdf(tmp_path / "scans/b.pdf", "Typed"), **TYPED)]
    run_script(SEARCHABLE, write_table(tmp_path / "pages", rows), "--out", tmp_path / "out", "--remote", apache_spark)
    assert [text_of(tmp_path / "out" / name) for name in ("a.pdf", "b.pdf")] == [" ".join(LINES), "Typed"]


def test_on_a_cluster_with_everything_in_s3(tmp_path, cluster, s3, sail):
    store, rows = fsspec.filesystem("s3", use_listings_cache=False), []
    for name in "2023/report.pdf", ODD_NAME:
        store.pipe_file(f"{s3}/scans/{name}", scan(tmp_path / "a.pdf").read_bytes())
        rows.append(row_of(tmp_path / "a.pdf", path=f"{s3}/scans/{name}"))
    rows.append(rows[0] | {"path": f"{s3}/scans/../../escape.pdf"})
    table = write_table(tmp_path / "pages", rows)
    store.put_file(table / "part-1.parquet", f"{s3}/pages/part-1.parquet")

    copies = write_searchable(f"{s3}/pages", f"{s3}/out", remote=cluster).copies
    assert [copy.note for copy in copies if "escape" in copy.path] == ["its copy would lie outside --out"]
    assert text_of(io.BytesIO(store.cat_file(f"{s3}/out/{ODD_NAME}"))) == " ".join(LINES)
    assert counts_of(write_searchable(f"{s3}/pages", f"{s3}/out", spark=sail)) == (0, 2, 1)


@unix_only
@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "is_new"), [(0o755, 0o644, True), (0o755, 0o600, True), (0o700, 0o644, False)]
)
def test_a_copy_and_a_new_folder_are_open_only_if_the_original_is(tmp_path, sail, folder_mode, file_mode, is_new):
    original, out = scan(tmp_path / "scans/a.pdf"), tmp_path / "out"
    original.chmod(file_mode)
    original.parent.chmod(folder_mode)
    (tmp_path / "usual" if is_new else out).mkdir()
    usual = (tmp_path / "usual" if is_new else out).stat().st_mode & 0o777
    write_searchable(write_table(tmp_path / "pages", [row_of(original)]), out, spark=sail)
    is_public = (folder_mode, file_mode) == (0o755, 0o644)
    assert (out / "a.pdf").stat().st_mode & 0o777 == (0o644 if is_public else 0o600)
    assert out.stat().st_mode & 0o777 == (0o700 if is_new and not is_public else usual)


def test_a_copy_names_what_it_breaks(tmp_path, sail):
    def certify(pdf):
        pdf.Root.Perms = Dictionary(UR3=Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"\0"))

    def tag(pdf):
        pdf.Root.StructTreeRoot = pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot))

    files = [scan(tmp_path / f"scans/{change.__name__}.pdf", change=change) for change in (certify, tag)]
    table = write_table(tmp_path / "pages", list(map(row_of, files)))
    certified, tagged = write_searchable(table, tmp_path / "out", spark=sail).copies
    assert "signature no longer holds" in certified.note
    assert "tags do not cover" in tagged.note


def test_prune_removes_only_unedited_copies_of_files_that_left_the_table(tmp_path, sail):
    files = [scan(tmp_path / "scans" / f"{name}.pdf") for name in ("stays", "gone", "edited")]
    out, options = tmp_path / "out", {"root": tmp_path / "scans", "spark": sail}
    write_searchable(write_table(tmp_path / "pages", rows := list(map(row_of, files))), out, **options)
    save(out / "edited.pdf", (out / "edited.pdf").read_bytes() + b"% a note")
    typed_pdf(out / "mine.pdf", "Mine")
    write_searchable(write_table(tmp_path / "pages", rows[:1]), out, **options)
    assert (out / "gone.pdf").exists()
    assert write_searchable(tmp_path / "pages", out, prune=True, **options).count("pruned") == 1
    assert sorted(file.stem for file in out.iterdir()) == ["edited", "mine", "stays"]
