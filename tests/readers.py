"""Readers as users plug them in. They tell pages apart by their shape, and run no model."""

import os
import time
from pathlib import Path


def saying(text):
    word = {"text": text, "score": 0.9, "x": 0.1, "y": 0.2, "width": 0.5, "height": 0.1, "angle": 0}
    return [{"text": text, "score": 0.9, "words": [word]}], 0


def is_black(render):
    return render(10_000).mean() < 50


def shade(render):
    return saying("black" if is_black(render) else "light")


def aborts_on_black(render):
    if is_black(render):
        os.abort()
    return saying("light")


def raises_on_black(render):
    if is_black(render):
        raise ValueError("too dark")
    return saying("light")


def waits_on_black(render):
    """Names its process in the file READER_WAITS, and never returns."""
    if is_black(render):
        Path(os.environ["READER_WAITS"]).write_text(str(os.getpid()))
        time.sleep(3_600)
    return saying("light")


def slowly(render):
    time.sleep(float(os.environ.get("READER_SECONDS", 0)))
    return saying("light")
