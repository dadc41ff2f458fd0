"""The tuned models against those they were made from, their cache, and their way to a cluster's worker."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw
from recognition.typeset import Sheet, default_font

from sail_pdf.recognition import models
from sail_pdf.recognition.finding import Strip
from sail_pdf.recognition.ink import cut
from sail_pdf.recognition.line import CAREFUL, QUICK, read_line

SOURCES = models.bundled(models.DETECTOR), models.bundled(models.RECOGNISER)


def line_of(text):
    picture = Image.new("L", (640, 48), 250)
    ImageDraw.Draw(picture).text((12, 6), text, 10, default_font(30))
    return np.array(picture)


def run_unchanged(session, grey):
    return models.run(session, models.as_input(grey).repeat(3, axis=1))


def test_the_tuned_detector_marks_what_the_unchanged_one_does():
    grey = np.vstack([line_of("The mill stands by the river"), line_of("and turns all winter")])
    expected = run_unchanged(models.open_session(SOURCES[0].read_bytes()), grey)
    assert expected.max() > 0.9
    assert models.run(models.shared_models().detector, models.as_input(grey)) == pytest.approx(expected, abs=0.001)


def test_the_tuned_recogniser_reads_what_the_unchanged_one_does():
    tuned, unchanged = models.shared_models(), models.open_session(SOURCES[1].read_bytes())
    for seed in range(4):
        sheet = Sheet(seed)
        text = f"{sheet.phrase(3)}, {sheet.random.uniform(1, 9999):.2f}"
        grey = line_of(text)
        best = run_unchanged(unchanged, grey)[0].argmax(axis=1)
        expected = "".join(tuned.full_head.characters[index] for index in best[best != np.r_[0, best[:-1]]])
        assert expected.strip() == text
        cutting = cut(grey, Strip(320, 24, 0, 640, 48))
        assert [read_line(tuned, cutting, manner).text.strip() for manner in (QUICK, CAREFUL)] == [text, text]


def test_the_cache_is_used_and_a_damaged_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    files = models.tuned_files(*SOURCES)
    (path,) = (tmp_path / "sail-pdf").iterdir()
    whole, inode = path.read_bytes(), path.stat().st_ino
    assert models.tuned_files(*SOURCES) == files
    assert path.stat().st_ino == inode
    for damaged in (whole[:1000], whole[:5_000_000] + bytes(1000) + whole[5_001_000:]):
        path.write_bytes(damaged)
        assert models.tuned_files(*SOURCES) == files
        assert path.read_bytes() != damaged
    assert list(path.parent.iterdir()) == [path]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert models.tuned_files(*SOURCES) == models.tune(*SOURCES)


def test_importing_the_reader_loads_no_model_library():
    program = "import sys, sail_pdf_reader; print(*{'onnx', 'onnxruntime', 'rapidocr'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""
