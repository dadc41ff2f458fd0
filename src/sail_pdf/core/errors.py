"""What can go wrong, and how it is put to the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# Whose errors are no fault of our code, and so are reported in a line and not by a traceback.
SURROUNDINGS = ("aiohttp", "botocore", "pyspark.errors")


class Error(Exception):
    """Something that the user can put right, in words that say how."""

    kind = "damaged"  # the `error_kind` of a row that has this error
    limit: float | None = None  # its `error_limit`


class UsageError(Error):
    """An argument that makes no sense. A command answers it with exit code 2."""


class Locked(Error):
    kind = "password"


class Fault(Error):
    """A failure that says nothing about a document's content, so it must not replace text that was read before."""

    kind = "fault"


class StorageFault(Fault):
    kind = "storage"


class FileChanged(Fault):
    kind = "changed"


def comes_from_surroundings(error: BaseException) -> bool:
    return isinstance(error, OSError) or type(error).__module__.startswith(SURROUNDINGS)


def explain(error: BaseException) -> str:
    """One line for the user. The engine's errors carry a worker's whole traceback."""
    if missing := re.search(r"No module named '([\w.]+)'", str(error)):
        return f"the workers lack the module {missing[1]}: install it on each, like the packages in main.py's header"
    causes = re.findall(r"^[\w.]*(?:Error|Exception|Fault): .*", str(error), re.MULTILINE)
    if causes:
        return re.sub(r"^(sail_pdf[\w.]*\.)?Error: ", "", causes[-1])
    return str(error).strip().partition("\n\nJVM stacktrace")[0]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Raise a failure of the disk, the store or the engine as an `Error`."""
    try:
        yield
    except Exception as error:
        if comes_from_surroundings(error):
            raise Error(explain(error)) from error
        raise
