"""An index keeps its port and its token, so that bookmarks outlast a restart."""

import hashlib
import json
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path

from sail_pdf.core.cache import cache_folder
from sail_pdf.core.errors import Error
from sail_pdf.core.inputs import Say
from sail_pdf.core.storage import PRIVATE_FILE, PRIVATE_FOLDER, write_whole

HOST = "127.0.0.1"


def private_folder(key: object) -> Path:
    folder = cache_folder() / "served" / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
    return folder


def listen(index: str, port: int | None, say: Say) -> tuple[socket.socket, str]:
    """Open the index's port, or else another. Gives the socket, and the token."""
    file = private_folder(index) / "address.json"
    kept = {"port": 0, "token": secrets.token_urlsafe(18)}
    with suppress(OSError, ValueError, TypeError):
        kept |= json.loads(file.read_bytes())
    try:
        listener = socket.create_server((HOST, kept["port"] if port is None else port))
    except OSError as error:
        if port is not None:
            raise Error(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from None
        say(f"Port {kept['port']} is taken, so this index's bookmarks do not work now. Is it being served already?")
        return socket.create_server((HOST, 0)), secrets.token_urlsafe(18)
    _, kept["port"] = listener.getsockname()
    write_whole(file.as_posix(), json.dumps(kept).encode(), PRIVATE_FILE)
    return listener, str(kept["token"])
