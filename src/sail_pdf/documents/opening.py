"""What a child process does for every job: keep one PDF open from request to request, and turn failures into rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

from sail_pdf.core.errors import Error, Fault, Locked
from sail_pdf.core.isolation.child import CHANNEL

from .pdf import Pdf
from .pictures import Pictures, is_picture
from .source import SentSource, Source, open_source

Row = dict[str, Any]
Arguments = ParamSpec("Arguments")


@dataclass
class LastOpened:
    key: object = None
    pdf: Pdf | None = None
    fault: Fault | None = None  # so that a lasting one is not retried for each page


LAST = LastOpened()


def kept_open(key: object, opener: Callable[[], Source], passwords: Sequence[str]) -> Pdf:
    """The PDF that was last asked for by this key, or else the opener's."""
    if LAST.key != (key, passwords):
        if LAST.pdf:
            LAST.pdf.close()
        LAST.key = LAST.pdf = None
        try:
            source = opener()
            LAST.pdf = (Pictures if is_picture(source) else Pdf)(source, passwords)
        except Fault as fault:
            LAST.fault = fault
        LAST.key = (key, passwords)
    if LAST.pdf is None:
        raise (LAST.fault or Fault()).with_traceback(None)
    return LAST.pdf


def source_of(file: Row) -> Source:
    """Open the file at a `path`, or the bytes that came with the request if the row says `is_sent`."""
    if file.get("is_sent"):
        return SentSource(CHANNEL.content, file["path"] or "")
    return open_source(file["path"], file.get("version"), file.get("sha256"))


def open_inspected(file: Row, passwords: Sequence[str]) -> Pdf:
    """The very file of which `inspect_file` gave the `version`, and perhaps the `sha256`."""
    return kept_open((file["path"], file["version"]), lambda: source_of(file), passwords)


def failure_of(error: Exception) -> Row:
    """Give the `error` and the `error_kind` of a row."""
    if isinstance(error, ImportError):
        raise error  # the worker's fault, not the file's
    cause = str(error) if isinstance(error, Error) else f"reading failed: {type(error).__name__}: {error}"
    kind = error.kind if isinstance(error, Error) else Error.kind
    return {"error": cause.encode(errors="backslashreplace").decode(), "error_kind": kind}


def failures_as_rows(function: Callable[Arguments, Row]) -> Callable[Arguments, Row]:
    @wraps(function)
    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Row:
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            return failure_of(error)

    return guarded


def inspect_file(file: Row, *, passwords: Sequence[str], with_hash: bool = False) -> Row:
    """The `size`, `modified`, `version`, `sha256` and `page_count` of a `path`, as far as they can be had."""
    found: Row = {}
    try:
        source = source_of({"path": file["path"], "is_sent": file.get("is_sent")})
        found |= {"size": source.size, "modified": source.state.file.modified, "version": source.state.version}
        if with_hash:
            found["sha256"] = source.sha256()
        LAST.key = None
        pdf = kept_open((file["path"], found["version"]), lambda: source, passwords)
        found["page_count"] = pdf.page_count()
        found["is_locked"] = pdf.needs_password
    except Exception as error:
        found |= failure_of(error) | {"is_locked": isinstance(error, Locked)}
    return found
