"""What the commands share: their common flags, and how they end."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from tqdm import tqdm

from ..changes import FilesFailed, Summary
from ..errors import Error, UsageError, plain_errors
from ..isolation.limits import PAGE_SECONDS
from .console import Display, say
from .reporting import print_event, print_summary_as_json

SAMPLES = Path(__file__).resolve().parents[2] / "samples"  # for the demos
INTERRUPTED = 130
SECONDS_TO_STOP = 10  # after Ctrl-C; saving takes a fraction of it, unless the store or the server hangs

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
    as_json = options.pop("json", False)
    show = print_summary_as_json if as_json else report
    try:
        with closing(Display(on_event=print_event if as_json else None)) as display:
            summary = job(**options, progress=display)
    except FilesFailed as failure:
        show(failure.summary)
        raise
    show(summary)
