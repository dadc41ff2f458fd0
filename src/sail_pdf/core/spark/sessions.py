"""The one way to get a Spark session: the caller's, one on a remote server, or one on an embedded Sail."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, cast
from urllib.parse import urlsplit

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.session import SparkSession as ConnectSession

from ..errors import Error
from ..options import EngineOptions
from .embedded import closed_to_others, ctrl_c_left_alone, start_server

NO_PROXY = ("grpc.enable_http_proxy", 0)  # gRPC would send even loopback through https_proxy
NEVER_IDLE = ("grpc.client_idle_timeout_ms", 2**31 - 1)  # a closed server cannot be connected to again
# Sail cuts a large file into ranges for its cores, and `binaryFile` then gives the whole file once for each range.
KEEP_FILES_WHOLE = "SET datafusion.optimizer.repartition_file_scans = false"


class TokenlessChannel(DefaultChannelBuilder):
    """A token in the environment is meant for another server, and would turn on TLS."""

    @property
    def token(self) -> None:
        return None


class SessionThatWeClose(ConnectSession):
    def __del__(self) -> None:
        """PySpark would close the client again, which deadlocks if it is collected within another session's call."""


class EmbeddedSession(SessionThatWeClose):
    """Its engine is in this process, and so sees our modules and our files."""


def is_embedded(spark: SparkSession) -> bool:
    return isinstance(cast(object, spark), EmbeddedSession)


@contextmanager
def connection(channel: DefaultChannelBuilder, kind: type[ConnectSession] = SessionThatWeClose) -> Iterator[Any]:
    """A session that, unlike one from the builder, never becomes the default of the caller's own code."""
    spark = kind(channel)
    try:
        yield spark
    finally:
        spark.client.set_retry_policies([])  # a server that is gone needs no farewell
        with suppress(PySparkException):
            spark.client.release_session()
        spark.client.close()


@contextmanager
def remote_session(url: str) -> Iterator[SparkSession]:
    address = urlsplit(url)
    try:  # PySpark would keep trying for ten minutes
        with socket.create_connection((address.hostname, address.port or 15002), timeout=5) as probe:
            is_loopback = probe.getpeername()[0].startswith(("127.", "::1"))
    except (OSError, ValueError) as error:
        raise Error(f"no Spark Connect server answers at {address.netloc}: {error}") from None
    with connection(DefaultChannelBuilder(url, [NO_PROXY] if is_loopback else [])) as spark:
        spark.client.set_retry_policies([DefaultPolicy(max_retries=8, max_backoff=5_000)])  # some 25 seconds
        yield spark


@contextmanager
def embedded_session() -> Iterator[SparkSession]:
    with ExitStack() as stack:
        with ctrl_c_left_alone():
            server = start_server()
            host, port = server.listening_address
            stack.callback(server.stop)
            channel = TokenlessChannel(f"sc://{host}:{port}", [NO_PROXY, NEVER_IDLE])
            spark = stack.enter_context(connection(channel, EmbeddedSession))
            spark.client.set_retry_policies([DefaultPolicy(max_retries=2)])
            spark.version  # noqa: B018  (connects)
        stack.enter_context(closed_to_others(port))
        yield spark


@contextmanager
def local_spark() -> Iterator[SparkSession]:
    """Start Sail inside this process, and give a Spark session on it. Both end with the `with` block.

    On Linux and macOS no other program can connect to the server. Unless there is one already, the session is
    PySpark's active session while the block lasts.

    Example:
        with sail_pdf.local_spark() as spark:
            spark.read.parquet("pages").groupBy("status").count().show()
    """
    with embedded_session() as spark:
        spark.sql(KEEP_FILES_WHOLE).collect()
        ConnectSession._set_default_and_active_session(cast(ConnectSession, spark))
        try:
            yield spark
        finally:
            if ConnectSession._default_session is cast(object, spark):
                ConnectSession._default_session = None
            if getattr(ConnectSession._active_session, "session", None) is spark:
                ConnectSession._active_session.session = None


@contextmanager
def session(options: EngineOptions) -> Iterator[SparkSession]:
    if options.spark is not None:
        if not isinstance(cast(object, options.spark), ConnectSession):
            raise Error("spark must be a Spark Connect session, as SparkSession.builder.remote() makes")
        yield options.spark
        return
    with remote_session(options.remote) if options.remote else embedded_session() as spark:
        yield spark
