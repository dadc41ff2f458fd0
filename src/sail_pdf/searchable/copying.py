"""Write one file's copy, in a child process."""

import hashlib
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import pikepdf
import pyarrow as pa

from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import InputFile
from sail_pdf.core.isolation.child import allow, clock
from sail_pdf.core.isolation.limits import STORAGE
from sail_pdf.core.privacy import may_be_public
from sail_pdf.core.storage import PRIVATE_FILE, exists, filesystem, permissions_of, read_whole, retried, write_whole
from sail_pdf.documents.opening import Row, failures_as_rows
from sail_pdf.documents.passwords import keys_to_try, still_locked
from sail_pdf.documents.pictures import Pictures, is_picture
from sail_pdf.documents.source import CHANGED_SINCE, open_stored

from .hidden_text import add_text

# Each copy ends with this comment and a fingerprint of what it was made from. That is all the state there is: it tells
# a finished copy from a stale one, and both from a file that is not ours to replace. The 1 is the stamp's format.
STAMP = b"%sail-pdf-searchable 1 "
NOT_OURS = ""  # the stamp of a file that this command did not write, or that was edited since
FIELD_KEYS = ("/AcroForm", "/Fields", "/Kids", "/Annots", "/V")  # where a signature can be nested
TIMES_IN_MEMORY = 6  # a file is held so often at once: read, parsed, saved twice, and copied on the way


class Original(NamedTuple):
    path: str
    target: str
    sha256: str
    size: int
    modified: datetime
    last_page: int
    error: str | None
    pages_read: int
    fingerprint: str
    scans: bytes  # an Arrow stream of each OCR'd `page`, with its `text`, `words` and `width`


def unlock(original: bytes, passwords: Sequence[str]) -> pikepdf.Pdf:
    for key in keys_to_try(passwords):
        with suppress(pikepdf.PasswordError):
            return pikepdf.open(io.BytesIO(original), password=key)
    raise still_locked(passwords)


def is_signed(pdf: pikepdf.Pdf) -> bool:
    """Whether a file has a signature in a field, or in /Perms one that certifies it or grants rights in a viewer."""

    def holds_signature(item: object, is_top: bool = False) -> bool:
        if not isinstance(item, pikepdf.Dictionary | pikepdf.Array) or (item.is_indirect and not is_top):
            return False
        if isinstance(item, pikepdf.Array):
            return any(map(holds_signature, item))
        is_signature = "/ByteRange" in item or (item.get("/FT") == "/Sig" and "/V" in item)
        return is_signature or any(holds_signature(item[key]) for key in FIELD_KEYS if key in item)

    return bool(pdf.Root.get("/Perms")) or any(holds_signature(item, is_top=True) for item in pdf.objects)


def stamped(pdf: pikepdf.Pdf, original: bytes, fingerprint: str) -> bytes:
    """Return the PDF's bytes, under the lock that it came with."""
    # Streams are copied as they are, unless the file packs its objects: those packs must be compressed anew.
    settings: Row = {"encryption": pdf.is_encrypted, "compress_streams": b"/ObjStm" in original}
    saved = io.BytesIO()
    pdf.save(saved, fix_metadata_version=False, progress=lambda _: allow(), **settings)
    end = saved.getvalue().rindex(b"startxref")
    return b"".join([saved.getbuffer()[:end], STAMP, fingerprint.encode(), b"\n", saved.getbuffer()[end:]])


def stamp_of(path: str) -> str | None:
    """Return the fingerprint of an unedited copy, NOT_OURS for any other file, and None if there is no file."""
    with clock(STORAGE):
        if not exists(path):
            return None
        tail = retried(lambda: filesystem(path).cat_file(path, start=-200))
    stamp = re.search(STAMP + rb"(\S+)\nstartxref\s+\d+\s+%%EOF\s*\Z", tail)
    return stamp[1].decode() if stamp else NOT_OURS


def warnings_for(pdf: pikepdf.Pdf, file: Original, gets_text: bool) -> list[str]:
    warnings = []
    if gets_text and is_signed(pdf):
        warnings.append("the file is signed, and the signature no longer holds in the copy")
    if gets_text and "/StructTreeRoot" in pdf.Root:
        warnings.append("the file is tagged, and its tags do not cover the copy's new text")
    if unread := len(pdf.pages) - file.pages_read:
        warnings.append(f"{unread:,} of its pages have not been read, and got no text")
    return warnings


def mode_of_copy(file: Original) -> int | None:
    """Return the original's mode if everyone may read it. A closed folder or a bucket may be all that guards it."""
    return permissions_of(file.path) if may_be_public([file.path], file.target) else PRIVATE_FILE


def copy_file(file: Original, passwords: Sequence[str]) -> tuple[str, list[str]]:
    """Whether the copy was `written`, `kept` or `unwritten`, and what the user should know about it."""
    if file.error:
        raise Error(f"it was not read: {file.error}")
    if ".." in file.target.split("/"):  # an object's key can hold that
        raise Error("its copy would lie outside --out")
    source = open_stored(InputFile(file.path, file.size, file.modified), file.sha256)
    stamp = stamp_of(file.target)
    if stamp == file.fingerprint:
        return "kept", []
    allow(megabytes=TIMES_IN_MEMORY * source.size / 1e6)
    original = source.whole()
    if hashlib.sha256(original).hexdigest() != file.sha256:
        raise Error(CHANGED_SINCE)
    if is_picture(source):
        original = Pictures(original).as_pdf()

    with unlock(original, passwords) as pdf:
        scans = pa.ipc.open_stream(file.scans).read_next_batch().to_struct_array() if file.scans else []
        as_it_is = not len(scans) and is_signed(pdf)  # with nothing to add, the signature can hold
        if stamp == NOT_OURS:
            if as_it_is and read_whole(file.target) == original:
                return "kept", []
            raise Error(f"{file.target} is in the way: this command did not write it, or it was edited since")
        if file.last_page > len(pdf.pages):
            raise Error("the file is damaged: not all its pages can be copied")
        warnings = warnings_for(pdf, file, gets_text=len(scans) > 0)
        if len(scans):
            add_text(pdf, scans)
        data = original if as_it_is else stamped(pdf, original, file.fingerprint)
    try:
        with clock(STORAGE):
            write_whole(file.target, data, mode_of_copy(file))
    except OSError as error:
        return "unwritten", [f"cannot write {file.target}: {error.strerror or error}"]
    return "written", warnings


@failures_as_rows
def write_copy(file: Row, *, passwords: Sequence[str]) -> Row:
    """Return a `result` and a `note`, or else an `error`. This is a child process's task."""
    try:
        result, notes = copy_file(Original(**file), passwords)
    except pikepdf.PdfError as error:
        raise Error(f"the file is damaged: {str(error).rpartition(': ')[2]}") from None
    return {"result": result, "note": "; ".join(notes)}
