"""The ways in which a password may have been turned into bytes."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from sail_pdf.core.errors import Locked


def encodings_of(password: str) -> list[bytes]:
    """Encode a password as new locks take it, as old ones should, and as some producers' systems do."""
    if password.isascii():
        return [password.encode()]
    import pikepdf.codec  # noqa: F401  (registers the encoding; slow to import)

    found = [text.encode(errors="surrogateescape") for text in (password, unicodedata.normalize("NFKC", password))]
    for encoding in ("pdfdoc_pikepdf", "cp1252", "latin-1"):
        with suppress(UnicodeError):
            found.append(unicodedata.normalize("NFC", password).encode(encoding))
    return list(dict.fromkeys(found))


def keys_to_try(passwords: Sequence[str]) -> list[bytes]:
    return [b"", *(key for password in passwords for key in encodings_of(password))]


def still_locked(passwords: Sequence[str]) -> Locked:
    return Locked("the file is locked: " + ("no password given opens it" if passwords else "it needs a password"))
