import os
import shutil
import sys
import uuid
from pathlib import Path

import pytest
import s3fs
from playwright.sync_api import sync_playwright

from flaky_store import flaky_store
from sail_pdf.core.spark.sessions import embedded_session
from sail_pdf.embedding.models.embedding import DEFAULT_MODEL, choose_model, load_model
from servers import apache_spark_server, aws_settings, free_port, sail_cluster, serving

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start many scripts, and each would compile PySpark anew
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # the released tables name s3:// paths

# Files go to the test processes in order. If one of these came last, the other processes would wait for it.
SLOWEST_FILES = ["test_docs.py", "test_package.py", "test_page.py", "test_at_random.py", "test_storage.py"]
SLOWEST_FILES += ["test_following.py", "test_engines.py", "test_unattended.py", "test_remote.py", "test_command.py"]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


@pytest.fixture(scope="session")
def s3_port():
    return free_port()


@pytest.fixture(scope="session")
def s3_server(s3_port, tmp_path_factory):
    """moto's S3 server. Yields its log of requests."""
    folder = tmp_path_factory.mktemp("s3")
    with serving([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(s3_port)], s3_port, folder, {}):
        yield folder / "server.log"


@pytest.fixture
def s3(s3_server, s3_port, monkeypatch):
    """The URL of a new bucket, with the AWS settings for it in the environment."""
    for name, value in aws_settings(s3_port).items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()  # an earlier test may have left one without these settings
    bucket = f"test-{uuid.uuid4().hex}"
    s3fs.S3FileSystem().mkdir(bucket)
    return f"s3://{bucket}"


@pytest.fixture
def bucket(s3):
    """The test's own way into S3, which never fails."""
    return s3fs.S3FileSystem(use_listings_cache=False)


@pytest.fixture
def flaky(s3, s3_port):
    with flaky_store(s3_port) as store:
        yield store


@pytest.fixture(scope="session")
def model():
    """The default embedding model, downloaded."""
    load_model(chosen := choose_model(DEFAULT_MODEL))
    return chosen


@pytest.fixture(scope="session")
def cluster(s3_port, tmp_path_factory):
    """The URL of a Sail cluster."""
    with sail_cluster(tmp_path_factory.mktemp("cluster"), aws_settings(s3_port)) as url:
        yield url


@pytest.fixture(scope="session")
def apache_spark(s3_port, tmp_path_factory):
    """The URL of Apache Spark's own Connect server."""
    environment = os.environ.get("APACHE_SPARK_ENV")
    if not environment:
        pytest.skip("needs Java and an environment with Apache Spark: run .ci/apache-spark")
    with apache_spark_server(Path(environment), tmp_path_factory.mktemp("spark"), aws_settings(s3_port)) as url:
        yield url


@pytest.fixture(scope="session")
def sail():
    """A session on an embedded Sail, for the tests that call the library: a start costs more than most tests."""
    with embedded_session() as spark:
        yield spark


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    offline = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
