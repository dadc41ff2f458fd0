"""A Sail server inside this process, for one client alone."""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import Error
from .process import process_lock

SETTINGS = {"RUST_LOG": "off", "SAIL_SPARK__SESSION_TIMEOUT_SECS": str(365 * 24 * 3600)}
SIGINT = 2
SO_ATTACH_FILTER = 26
DROP_ALL = struct.pack("HBBI", 0x06, 0, 0, 0)  # a socket filter of one instruction: return 0


@contextmanager
def settings_for_sail() -> Iterator[None]:
    """Sail reads them from the environment as it starts. The user's own values win."""
    with process_lock("environment"):
        ours = SETTINGS.keys() - os.environ.keys()
        os.environ.update({name: SETTINGS[name] for name in ours})
        try:
            yield
        finally:
            for name in ours:
                del os.environ[name]


@contextmanager
def ctrl_c_left_alone() -> Iterator[None]:
    """Sail takes Ctrl-C for itself before it first answers. Unlike the signal module, this undoes it in any thread."""
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    put = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", ctypes.pythonapi))
    with process_lock("signals"):
        handler = get(SIGINT)
        try:
            yield
        finally:
            if get(SIGINT) != handler:
                put(SIGINT, handler)


def start_server() -> Any:
    from pysail.spark import SparkConnectServer

    with settings_for_sail():
        server = SparkConnectServer("127.0.0.1", 0)
        server.start()
    return server


def own_sockets() -> Iterator[socket.socket]:
    """This process's TCP sockets, each lent for one turn of the loop."""
    for entry in Path("/proc/self/fd").iterdir():
        try:
            if not entry.readlink().name.startswith("socket:"):
                continue
            copy = os.dup(int(entry.name))
        except OSError:  # closed meanwhile
            continue
        try:  # told that it does not block, Python leaves its mode alone even if there is a default timeout
            found = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK, fileno=copy)
        except OSError:
            os.close(copy)
            continue
        with found:
            if found.family in (socket.AF_INET, socket.AF_INET6):
                yield found


def close_to_others(port: int) -> None:
    """Whoever connects can run code as this user, and Sail takes no token. So once we are connected, nobody else may.

    A filter on the listening socket drops every new connection, and leaves ours alone. Only Linux has one.
    """
    if sys.platform != "linux":
        return
    program = ctypes.create_string_buffer(DROP_ALL)
    ours = set()
    for found in own_sockets():
        if found.getsockname()[1] == port and found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
            found.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(program)))
        with suppress(OSError):
            if found.getpeername()[1] == port:
                ours.add(found.getsockname()[1])
    if strangers := peers_of(port) - ours:
        for found in own_sockets():
            with suppress(OSError):
                if found.getsockname()[1] == port and found.getpeername()[1] in strangers:
                    found.shutdown(socket.SHUT_RDWR)
        raise Error("another program connected to the engine as it started, so the run stops")


def peers_of(port: int) -> set[int]:
    """The ports from which a port of loopback has connections, whether accepted or still waiting."""
    connections = (line.split()[1:4] for line in Path("/proc/self/net/tcp").read_text().splitlines()[1:])
    here = f"{socket.htonl(0x7F000001):08X}:{port:04X}"
    return {int(peer[-4:], 16) for local, peer, state in connections if local == here and state == "01"}
