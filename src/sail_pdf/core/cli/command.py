"""What the commands share: their common flags, and how they end."""

import argparse
import io
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from tqdm import tqdm

from ..changes import KINDS, Changes, FilesFailed, Summary
from ..errors import Error, UsageError, plain_errors
from ..isolation.limits import PAGE_SECONDS
from .console import Display, printable, say

SAMPLES = Path(__file__).resolve().parents[2] / "samples"  # for the demos
INTERRUPTED = 130
SECONDS_TO_STOP = 10  # after Ctrl-C; saving takes a fraction of it, unless the store or the server hangs

FAILURES_NAMED = 10

Result = TypeVar("Result")


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="default: one for each core")
    parser.add_argument("--remote", metavar="sc://HOST:PORT", help="use a running Spark Connect server")


def add_document_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--password", action="append", default=[], help="may be repeated; or SAIL_PDF_PASSWORD")
    limit = f"give up a page that takes longer, OCR aside; default: {PAGE_SECONDS}"
    parser.add_argument("--page-seconds", type=float, default=PAGE_SECONDS, metavar="N", help=limit)


def with_display(job: Callable[..., Result], *arguments: object, **keywords: Any) -> Result:
    """Call one of the API's functions, showing its progress."""
    with closing(Display()) as display:
        return job(*arguments, **keywords, progress=display)


def exit_code(command: Callable[[], object], parser: argparse.ArgumentParser) -> int:
    """0 if the command ran, 1 if it could not, 2 if it was used wrongly, 3 under --strict, 130 on Ctrl-C."""
    try:
        with plain_errors(), suppress(BrokenPipeError):  # as after | head
            command()
            sys.stdout.flush()
    except UsageError as error:
        parser.print_usage(sys.stderr)
        say(f"{parser.prog}: error: {error}")
        return 2
    except Error as error:
        say(f"error: {error}")
        return 3 if isinstance(error, FilesFailed) else 1
    except KeyboardInterrupt:
        say("Interrupted.")
        return INTERRUPTED
    return 0


def interrupt(*_: object) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second Ctrl-C must not cut the saving short
    threading.Timer(SECONDS_TO_STOP, os._exit, [INTERRUPTED]).start()
    raise KeyboardInterrupt


def run_command(command: Callable[[], object], parser: argparse.ArgumentParser) -> NoReturn:
    """Run a command and end the process. All is saved and closed by then, so Python's slow way out is skipped."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    tqdm.set_lock(threading.RLock())  # its own lock is a semaphore, which only the slow way out removes
    signal.signal(signal.SIGINT, interrupt)
    code = exit_code(command, parser)
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pictures", action="store_true", help="read JPEG, PNG, WebP and TIFF files in folders too")
    parser.add_argument("--language", metavar="CODE[+CODE]", help="Tesseract's codes, for scripts that we do not read")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--exclude", action="append", metavar="GLOB", help="leave out such paths or names")
    parser.add_argument("--prune", action="store_true", help="remove the files that are gone from beneath the inputs")
    parser.add_argument("--max-prune", type=int, metavar="N", help="do nothing, and fail, if more files would go")
    parser.add_argument("--dry-run", action="store_true", help="write nothing, and say what a run would do and take")
    parser.add_argument("--sample", type=int, metavar="N", help="take only so many files, spread over the inputs")
    parser.add_argument("--strict", action="store_true", help="exit with 3 if any input has an error")
    parser.add_argument("--json", action="store_true", help="print an event for each file that changed, then a summary")


def run_and_report(job: Callable[..., Summary], report: Callable[[Summary], object], **options: Any) -> None:
    """`report` prints for people. Under --strict, the failure comes after it."""
    show = print_events if options.pop("json", False) else report
    try:
        show(with_display(job, **options))
    except FilesFailed as failure:
        show(failure.summary)
        raise


def print_events(summary: Changes) -> None:
    for event, path, origin, error in summary.events:
        details = {name: value for name, value in (("from", origin), ("error", error)) if value is not None}
        print(json.dumps({"event": event, "path": path, **details}))
    counts = {name: value for name, value in vars(summary).items() if isinstance(value, int)}
    estimate = {"dry_run": True, **summary.estimate._asdict()} if summary.estimate else {}
    print(json.dumps({"event": "summary", **summary.event_counts, **counts, **estimate}))


def say_changes(summary: Changes, noun: str) -> None:
    """A dry run has no other result, so that goes to stdout, file by file."""
    counts = summary.event_counts
    line = " ".join(f"{noun} {kind}: {counts[kind]:,}." for kind in KINDS[:-1])
    line += f" Failures: {counts['failed']:,} new, {summary.known_failures:,} known."
    if not summary.estimate:
        for failure in [own for own in summary.events if own.event == "failed"][:FAILURES_NAMED]:
            say(f"New failure: {failure.path}: {failure.error}")
        say(line)
        return
    for event, path, origin, error in summary.events:
        print(printable(f"{event:8}{path}" + f" from {origin}" * bool(origin) + f": {error}" * bool(error)))
    pages, for_ocr, seconds, size = summary.estimate
    print(f"A dry run: nothing was written. {line}")
    time = (
        f"{seconds:,.0f} s"
        if seconds < 300
        else f"{seconds / 60:,.0f} min"
        if seconds < 18_000
        else f"{seconds / 3600:,.0f} h"
    )
    print(f"Pages: {pages:,}, of which about {for_ocr:,} need OCR. About {time} here, and {size / 1e6:,.1f} MB.")
