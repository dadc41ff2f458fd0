"""Hear from the operating system that something has changed beneath the inputs."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import watchfiles

from sail_pdf.core.inputs import PICTURES, Say, is_glob
from sail_pdf.core.storage import is_url

QUIET_MILLISECONDS = 300  # without a change, before a copy is taken to be done
LONGEST_WAIT_MILLISECONDS = 10_000  # for such a pause
FIRST_CALL_MILLISECONDS = 1_000
SUFFIXES = (".pdf", ".parquet", *PICTURES)


def folder_to_watch(given: str) -> tuple[Path, bool]:
    """Give the folder that holds an input's files, and whether its subfolders matter."""
    path = Path(given)
    if is_glob(given):
        return next(parent for parent in path.parents if parent.is_dir()), True
    return (path, True) if path.is_dir() else (path.parent, False)  # saving a file often replaces it


@contextmanager
def watching(inputs: Sequence[str], on_change: Callable[[set[str]], None], say: Say) -> Iterator[None]:
    """For the length of a `with` block, call `on_change` in other threads with the local paths that have changed."""

    def may_matter(_: watchfiles.Change, path: str) -> bool:
        """Folders matter too, and what no longer exists may have been one."""
        if path.lower().endswith(SUFFIXES) or Path(path).as_posix() in inputs:
            return True
        with suppress(OSError):
            return not Path(path).is_file()
        return False

    def watch(folders: list[Path], recursive: bool) -> None:
        batches = watchfiles.watch(
            *folders,
            watch_filter=may_matter,
            recursive=recursive,
            step=QUIET_MILLISECONDS,
            debounce=LONGEST_WAIT_MILLISECONDS,
            stop_event=stopped,
            rust_timeout=FIRST_CALL_MILLISECONDS,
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

    stopped, threads = threading.Event(), []
    watched = {folder_to_watch(given) for given in inputs if not is_url(given)}
    for recursive in True, False:
        folders = [folder for folder, with_subfolders in watched if with_subfolders == recursive]
        if folders:
            threads.append(threading.Thread(target=watch, args=(folders, recursive), daemon=True))
            threads[-1].start()
    try:
        yield
    finally:
        stopped.set()
        for thread in threads:
            thread.join()  # Python must not exit while native code waits in one
