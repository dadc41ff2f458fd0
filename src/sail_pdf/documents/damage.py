"""Read the optional parts of a file, which may be damaged in any way."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ignoring_damage() -> Iterator[None]:
    """Leave the block if the file's content makes it fail. A missing package or a lack of memory is no damage."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception:
        return
