"""Real servers on loopback, each in a process and a folder of its own."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from support import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, folder, env):
    def listening():
        assert server.poll() is None, (folder / "server.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=os.environ | env, stdout=log, stderr=log)
    try:
        wait_for(listening)
        yield server
    finally:
        if server.poll() is None:
            for child in psutil.Process(server.pid).children(recursive=True):
                child.kill()
            server.kill()
            server.wait()


def aws_settings(port):
    endpoint = f"http://127.0.0.1:{port}"
    return {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT": endpoint,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ALLOW_HTTP": "true",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def sail_command(port):
    return [Path(sys.executable).with_name("sail"), "spark", "server", "--ip", "127.0.0.1", "--port", str(port)]


@contextmanager
def sail_cluster(folder, env, hidden=()):
    """Its workers cannot import this project, nor the `hidden` modules."""
    port = free_port()
    hidden = ["sail_pdf", "sail_pdf_reader", *hidden]
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({hidden!r}))\n")
    with serving(sail_command(port), port, folder, env | {"SAIL_MODE": "local-cluster", "PYTHONPATH": str(folder)}):
        yield f"sc://127.0.0.1:{port}"


@contextmanager
def apache_spark_server(environment, folder, env):
    """`environment` is a virtual environment with pyspark and the workers' packages."""
    port = free_port()
    python = str(environment / "bin" / "python")
    (home,) = environment.glob("lib/python*/site-packages/pyspark")
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
        "spark.python.worker.faulthandler.enabled": "true",
        "spark.sql.shuffle.partitions": 2,
    }
    command = [
        home / "bin" / "spark-submit",
        "--master=local[2]",
        *(f"--conf={name}={value}" for name, value in settings.items()),
        "--class=org.apache.spark.sql.connect.service.SparkConnectServer",
        "spark-internal",
    ]
    env = env | {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": python}
    with serving(command, port, folder, env | {"PYSPARK_DRIVER_PYTHON": python}):
        yield f"sc://127.0.0.1:{port}"
