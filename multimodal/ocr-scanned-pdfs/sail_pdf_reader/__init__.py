"""The tuned reader: pixels in, ordered words out. It knows nothing of Spark or PDF."""

from .page import read_page

__all__ = ["NAME", "read_page"]

NAME = "tuned 1"
