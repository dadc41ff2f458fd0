"""Add objects to a PDF without touching what its pages share."""

import itertools
import zlib
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name


def own_copy(pdf: pikepdf.Pdf, resources: Any) -> Dictionary:
    """Copy resources that pages may share, so that what is added for one does not reach the others."""
    for kind, entries in list(resources.items()):
        if isinstance(entries, Dictionary) and not entries.is_indirect:
            resources[kind] = pdf.make_indirect(entries)  # or each page would repeat a whole book's list of pictures
    return Dictionary({kind: entries for kind, entries in resources.items() if entries is not None})


def add_resource(resources: Dictionary, kind: str, resource: Any) -> Name:
    entries = dict(resources.get(kind, {}).items())
    name = next(f"/Ocr{number}" for number in itertools.count() if f"/Ocr{number}" not in entries)
    resources[kind] = Dictionary(entries | {name: resource})
    return Name(name)


def deflated(pdf: pikepdf.Pdf, data: bytes, **entries: Any) -> pikepdf.Stream:
    return pdf.make_stream(zlib.compress(data, 9), Filter=Name.FlateDecode, **entries)
