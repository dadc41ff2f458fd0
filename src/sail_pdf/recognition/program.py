"""Run the program Tesseract, if it is installed."""

import os
import subprocess
from functools import cache

from sail_pdf.core.errors import Error


def tesseract(*arguments: str, data: bytes = b"") -> str:
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(["tesseract", *arguments], input=data, capture_output=True, env=one_thread, check=False)
    if done.returncode:
        raise Error(f"Tesseract failed: {done.stderr.decode(errors='replace').strip()[-200:]}")
    return done.stdout.decode()


@cache
def check_installed(languages: str) -> None:
    packages = " ".join(f"tesseract-ocr-{code.replace('_', '-').lower()}" for code in languages.split("+"))
    advice = f"On Debian: apt install {packages}. On macOS: brew install tesseract-lang"
    try:
        missing = set(languages.split("+")) - set(tesseract("--list-langs").split())
    except FileNotFoundError:
        raise Error(f"--language {languages} needs Tesseract, which is not installed. {advice}") from None
    if missing:
        raise Error(f"--language: Tesseract has no data for {', '.join(sorted(missing))}. {advice}")
