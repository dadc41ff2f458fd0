"""A Sail server inside this process, for one client alone."""

import ctypes
import os
import socket
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Error
from ..process import process_lock

LOOPBACK = "127.0.0.1"
DEFAULT_SETTINGS = {
    # Without these two, Sail's allocator keeps hundreds of megabytes that a query has freed.
    "MIMALLOC_PURGE_DELAY": "0",
    "MIMALLOC_ALLOW_THP": "0",
    "RUST_LOG": "off",
    "SAIL_SPARK__SESSION_TIMEOUT_SECS": str(365 * 24 * 3600),
}
FIXED_SETTINGS = {"SAIL_MODE": "local"}  # a local cluster would open more ports, which we cannot close
SIGINT = 2
PR_SET_THP_DISABLE, PR_GET_THP_DISABLE = 41, 42


@contextmanager
def settings_for_sail() -> Iterator[None]:
    """Sail reads its settings from the environment as it starts. The user's own values win over our defaults."""
    with process_lock("environment"):
        users = {name: os.environ[name] for name in DEFAULT_SETTINGS | FIXED_SETTINGS if name in os.environ}
        os.environ.update(DEFAULT_SETTINGS | users | FIXED_SETTINGS)
        try:
            yield
        finally:
            for name in DEFAULT_SETTINGS | FIXED_SETTINGS:
                del os.environ[name]
            os.environ.update(users)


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


@contextmanager
def huge_pages_left_alone() -> Iterator[None]:
    """Told to do without huge pages, Sail's allocator takes them from the whole process and its children too."""
    if sys.platform != "linux":
        yield
        return
    prctl, unused = ctypes.CDLL(None).prctl, [ctypes.c_ulong(0)] * 3
    were_allowed = prctl(PR_GET_THP_DISABLE, ctypes.c_ulong(0), *unused) == 0
    try:
        yield
    finally:
        if were_allowed:
            prctl(PR_SET_THP_DISABLE, ctypes.c_ulong(0), *unused)


def start_server() -> Any:
    with settings_for_sail(), huge_pages_left_alone():
        from pysail.spark import SparkConnectServer  # its allocator reads the settings as it is imported

        server = SparkConnectServer(LOOPBACK, 0)
        server.start()
    return server


class HeldSocket(NamedTuple):
    """One of this process's TCP sockets on loopback."""

    descriptor: int
    local_port: int
    peer_port: int | None  # None for a listener


def borrow_socket(descriptor: int) -> socket.socket:
    # Told that it does not block, Python leaves the socket's mode alone even if there is a default timeout.
    kind = socket.SOCK_STREAM | getattr(socket, "SOCK_NONBLOCK", 0)
    return socket.socket(type=kind, fileno=os.dup(descriptor))


def held_sockets() -> Iterator[HeldSocket]:
    for entry in Path("/dev/fd").iterdir():
        descriptor = int(entry.name)
        with suppress(OSError):  # it was closed meanwhile
            if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                continue
            with borrow_socket(descriptor) as held:
                if held.family in (socket.AF_INET, socket.AF_INET6) and held.getsockname()[0].endswith(LOOPBACK):
                    yield HeldSocket(descriptor, held.getsockname()[1], peer_port_of(held))


def peer_port_of(held: socket.socket) -> int | None:
    try:
        return held.getpeername()[1]
    except OSError:  # macOS cannot be asked whether a socket listens, but a listener has no peer
        return None


def replace_listener(descriptor: int) -> None:
    """Give Sail a listener that has no address, so that it waits for ever and uses no CPU."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as nameless:
        nameless.bind(f"{folder}/socket")  # in /tmp, as a socket's path must be short
        nameless.listen()
        nameless.setblocking(False)
        Path(folder, "socket").unlink()
        os.dup2(nameless.fileno(), descriptor, inheritable=False)


def refuse_strangers(port: int) -> None:
    """Stop if another process connected in the moment before the server was closed."""
    sockets = list(held_sockets())
    our_ports = {held.local_port for held in sockets if held.peer_port == port}
    accepted = [held for held in sockets if held.local_port == port and held.peer_port is not None]
    strangers = [held for held in accepted if held.peer_port not in our_ports]
    for stranger in strangers:  # the server cannot stop while a silent one is connected
        with suppress(OSError), borrow_socket(stranger.descriptor) as connection:
            connection.shutdown(socket.SHUT_RDWR)
    if strangers:
        raise Error("another program connected to the engine as it started, so the run stops")


@contextmanager
def closed_to_others(port: int) -> Iterator[None]:
    """Let nobody else connect: whoever does can run code as this user, and Sail takes no token.

    The listening socket is taken away from Sail, which needs no privilege and leaves our own connection alone. We keep
    it open, and never accept from it, so that no other program can take the port and pose as the server.
    """
    if sys.platform == "win32":  # its sockets are not file descriptors
        yield
        return
    listeners = [held for held in held_sockets() if held.local_port == port and held.peer_port is None]
    if not listeners:
        raise Error("the engine's port cannot be closed to other users, so the run stops")
    with ExitStack() as kept:
        for listener in listeners:
            kept.enter_context(borrow_socket(listener.descriptor))
            replace_listener(listener.descriptor)
        refuse_strangers(port)
        yield
