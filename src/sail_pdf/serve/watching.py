"""Hear from the operating system that something has changed beneath the inputs."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import watchfiles

from sail_pdf.core.inputs import Say, is_glob
from sail_pdf.core.storage import is_url

QUIET_MILLISECONDS = 300  # without a change, before a copy is taken to be done
LONGEST_WAIT_MILLISECONDS = 10_000  # for such a pause


def folder_to_watch(given: str) -> tuple[Path, bool]:
    """Give the folder that holds an input's files, and whether its subfolders matter."""
    path = Path(given)
    if is_glob(given):
        return next(parent for parent in path.parents if parent.is_dir()), True
    return (path, True) if path.is_dir() else (path.parent, False)  # saving a file often replaces it


def watch(inputs: Iterable[str], on_change: Callable[[set[str]], None], stopped: threading.Event, say: Say) -> None:
    """Call `on_change` with the paths that changed, in other threads, until `stopped` is set. Stores tell nothing."""

    def watch_folders(folders: list[Path], recursive: bool) -> None:
        batches = watchfiles.watch(
            *folders,
            watch_filter=None,
            recursive=recursive,
            step=QUIET_MILLISECONDS,
            debounce=LONGEST_WAIT_MILLISECONDS,
            stop_event=stopped,
            rust_timeout=1000,
            yield_on_timeout=True,
            raise_interrupt=False,
            ignore_permission_denied=True,
        )
        try:
            for number, changes in enumerate(batches):
                if changes or number == 0:  # something may have changed before the watch was set up
                    on_change({Path(path).as_posix() for _, path in changes})
        except (OSError, RuntimeError) as error:  # such as the limit on watches
            say(f"Changes cannot be watched, so they are found a little later: {error}")

    watched = {folder_to_watch(given) for given in inputs if not is_url(given)}
    for recursive in True, False:
        folders = [folder for folder, with_subfolders in watched if with_subfolders == recursive]
        if folders:
            threading.Thread(target=watch_folders, args=(folders, recursive), daemon=True).start()
