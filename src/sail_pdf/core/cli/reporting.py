"""Print what a run did to each file, for people or as JSON."""

import json
import os
import sys

from ..changes import KINDS, Changes, Event
from .console import printable, say

FAILURES_NAMED = 10


def print_event(event: Event) -> None:
    details = {"from": event.moved_from, "error": event.error}
    given = {name: value for name, value in details.items() if value is not None}
    try:
        print(json.dumps({"event": event.event, "path": event.path, **given}), flush=True)
    except BrokenPipeError:  # as after | head, which must not end the work
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_summary_as_json(summary: Changes) -> None:
    counts = {name: value for name, value in vars(summary).items() if isinstance(value, int)}
    estimate = {"dry_run": True, **summary.estimate._asdict()} if summary.estimate else {}
    print(json.dumps({"event": "summary", **summary.event_counts, **counts, **estimate}))


def in_words(event: Event) -> str:
    line = f"{event.event:8}{event.path}"
    if event.moved_from:
        line += f" from {event.moved_from}"
    return f"{line}: {event.error}" if event.error else line


def as_duration(seconds: float) -> str:
    if seconds < 5 * 60:
        return f"{seconds:,.0f} s"
    if seconds < 5 * 3600:
        return f"{seconds / 60:,.0f} min"
    return f"{seconds / 3600:,.0f} h"


def say_changes(summary: Changes, noun: str) -> None:
    """A dry run has no other result, so that goes to stdout, file by file."""
    counts = summary.event_counts
    line = " ".join(f"{noun} {kind}: {counts[kind]:,}." for kind in KINDS if kind != "failed")
    line += f" Failures: {counts['failed']:,} new, {summary.known_failures:,} known."
    if not summary.estimate:
        for failure in [event for event in summary.events if event.event == "failed"][:FAILURES_NAMED]:
            say(f"New failure: {failure.path}: {failure.error}")
        say(line)
        return
    for event in summary.events:
        print(printable(in_words(event)))
    estimate = summary.estimate
    print(f"A dry run: nothing was written. {line}")
    print(
        f"Pages: {estimate.pages:,}, of which about {estimate.pages_for_ocr:,} need OCR. "
        f"About {as_duration(estimate.seconds)} here, and {estimate.bytes / 1e6:,.1f} MB."
    )
