"""Run the program Tesseract, if it is installed."""

import os
import re
import subprocess
from functools import cache

from sail_pdf.core.errors import Error

# Given several languages, Tesseract goes on without one whose data is damaged, and only says so.
NOT_LOADED = re.compile(r"Failed loading language '([^']*)'")
BLANK_PICTURE = b"P5 8 8 255\n" + b"\xff" * 64


def advice_for(codes: list[str]) -> str:
    packages = " ".join(f"tesseract-ocr-{code.replace('_', '-').lower()}" for code in codes)
    return f"On Debian: apt install {packages}. On macOS: brew install tesseract-lang"


def tesseract(*arguments: str, data: bytes = b"") -> str:
    """Run Tesseract with some data as its input, and return its output."""
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(["tesseract", *arguments], input=data, capture_output=True, env=one_thread, check=False)
    complaints = done.stderr.decode(errors="replace").strip()
    if codes := NOT_LOADED.findall(complaints):
        raise Error(f"--language: Tesseract cannot load its data for {', '.join(codes)}. {advice_for(codes)}")
    if done.returncode:
        raise Error(f"Tesseract failed: {complaints[-200:]}")
    return done.stdout.decode()


@cache
def check_installed(languages: str) -> None:
    """Raise an error that says what to install, unless Tesseract can load each of these languages."""
    codes = languages.split("+")
    try:
        missing = sorted(set(codes) - set(tesseract("--list-langs").split()))
    except FileNotFoundError:
        raise Error(f"--language {languages} needs Tesseract, which is not installed. {advice_for(codes)}") from None
    if missing:
        raise Error(f"--language: Tesseract has no data for {', '.join(missing)}. {advice_for(missing)}")
    tesseract("-", "-", "-l", languages, "--psm", "7", data=BLANK_PICTURE)
