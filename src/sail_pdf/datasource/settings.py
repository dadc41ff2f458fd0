"""The options of spark-pdf, and ours."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sail_pdf.core.isolation.limits import PAGE_SECONDS
from sail_pdf.core.options import MOST_WORKERS
from sail_pdf.core.process import usable_cores

COLUMNS = ["path", "filename", "page_number", "partition_number", "text", "image", "document"]


class Settings(NamedTuple):
    image_type: str
    resolution: int
    image_format: str
    pages_per_partition: int
    passwords: tuple[str, ...]
    ocr: str
    columns: list[str]
    workers: int
    page_seconds: int
    name_globs: list[str]
    recursive: bool


def parse_options(options: Mapping[str, Any]) -> Settings:
    given = {name.lower(): str(value) for name, value in options.items() if value is not None}
    known = []

    def option(name: str, default: str = "") -> str:
        known.append(name)
        return given.pop(name.lower(), default)

    def one_of(name: str, *choices: str) -> str:
        value = option(name, choices[0])
        for choice in choices:
            if value.lower() == choice.lower():
                return choice
        raise ValueError(f"the option {name} must be one of {', '.join(choices)}, not {value!r}")

    def number(name: str, default: int, most: int) -> int:
        value = option(name, str(default))
        if not value.isdecimal() or not 1 <= int(value) <= most:
            raise ValueError(f"the option {name} must be a whole number from 1 to {most}, not {value!r}")
        return int(value)

    one_of("reader", "pdfBox", "gs")  # PDFium serves both
    option("ocrConfig")  # Tesseract's settings have no counterpart
    columns = [name.strip() for name in option("columns", ",".join(COLUMNS)).split(",")]
    check_columns(columns)
    settings = Settings(
        image_type=one_of("imageType", "RGB", "GREY", "BINARY"),
        resolution=number("resolution", 300, 2_400),
        image_format=one_of("outputImageType", "jpeg", "png"),
        pages_per_partition=number("pagePerPartition", 5, 2**31 - 1),
        passwords=tuple(filter(None, [option("password")])),
        ocr=one_of("ocr", "always", "auto", "never"),
        columns=[name for name in COLUMNS if name in columns],
        workers=number("workers", usable_cores(), MOST_WORKERS),
        page_seconds=number("pageSeconds", PAGE_SECONDS, 10**9),
        name_globs=alternatives(option("pathGlobFilter", "*")),
        recursive=one_of("recursiveFileLookup", "true", "false") == "true",
    )
    if unknown := given.keys() - {"path", "paths"}:
        raise ValueError(f"unknown option {min(unknown)!r}; the options are {', '.join(sorted(known))}")
    return settings


def check_columns(names: Iterable[str]) -> None:
    if unknown := set(names) - set(COLUMNS):
        raise ValueError(f"unknown column {min(unknown)!r}; the columns are {', '.join(COLUMNS)}")


def alternatives(glob: str) -> list[str]:
    """Hadoop's globs as Python's: a list in braces is spelled out."""
    if not (braces := re.search(r"\{([^{}]*)\}", glob)):
        return [glob.replace("[^", "[!")]
    before, after = glob[: braces.start()], glob[braces.end() :]
    return [plain for choice in braces[1].split(",") for plain in alternatives(before + choice + after)]
