"""Two writers on S3."""

import time

import pytest

from sail_pdf import Error, write_pages
from sail_pdf.core import locking
from sail_pdf.core.locking import Lease, sole_writer
from support import typed_pdf


def test_a_second_writer_is_refused_until_the_first_has_ended(s3, bucket, sail, tmp_path):
    pdf = typed_pdf(tmp_path / "a.pdf", "Typed")
    with sole_writer(f"{s3}/pages"), pytest.raises(Error, match="another run is writing"):
        write_pages(pdf, f"{s3}/pages", spark=sail)
    assert write_pages(pdf, f"{s3}/pages", spark=sail, workers=1).pages_read == 1
    assert not bucket.glob(f"{s3}/pages/_[ls]*")


def test_a_lease_that_has_lapsed_is_taken_over_and_its_holder_commits_no_more(s3, monkeypatch):
    cut_off = Lease(f"{s3}/pages")
    assert cut_off.acquire() and not Lease(f"{s3}/pages").acquire()
    monkeypatch.setattr(locking, "LEASE_SECONDS", 0)
    monkeypatch.setattr(locking, "RENEW_SECONDS", 0)
    time.sleep(1.1)  # S3's times are whole seconds
    assert Lease(f"{s3}/pages").acquire()
    with pytest.raises(Error, match="another run has taken"):
        cut_off.check()
