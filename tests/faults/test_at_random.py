"""Faults of the store, edits and kills at random points of OCR and indexing."""

import hashlib
import itertools
import os
import random
import signal
import threading
from collections import Counter

import pytest

from flaky_store import UNAVAILABLE
from support import OCR, SEARCH, hasty_ocr, hits_of, pdf_bytes, rows_of, run_script, running, texts


class Archive:
    """Knows the pages of every content that it has ever held."""

    def __init__(self, bucket, url, chance):
        self.bucket, self.url, self.chance = bucket, url, chance
        self.files, self.pages_of, self.numbers = {}, {}, itertools.count(1)

    def edit(self):
        name, action = f"{self.chance.randrange(8)}.pdf", self.chance.random()
        if action < 0.2 and len(self.files) > 3 and self.files.pop(name, None):
            return self.bucket.rm_file(f"{self.url}/{name}")
        if action < 0.5 and self.files:
            data = self.chance.choice(list(self.files.values()))
        else:
            number = next(self.numbers)
            pages = [f"Ledger {number} sheet {page}" for page in range(self.chance.randint(1, 4))]
            data = pdf_bytes(*pages) + b"\n" * 1_000 * number  # S3's times are whole seconds, so the size must tell
            self.pages_of[hashlib.sha256(data).hexdigest()] = pages
        self.files[name] = data
        self.bucket.pipe(f"{self.url}/{name}", data)

    def texts(self):
        contents = {name: self.pages_of[hashlib.sha256(data).hexdigest()] for name, data in self.files.items()}
        return [(name, *page) for name in sorted(contents) for page in enumerate(contents[name], 1)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_SEEDS", 1))))
def test_no_ok_row_is_ever_wrong_and_a_clean_run_mends_all(s3, bucket, flaky, tmp_path, seed):
    chance, lock = random.Random(seed), threading.Lock()
    archive, pages, index = Archive(bucket, f"{s3}/pdfs", chance), f"{s3}/pages", f"{s3}/index"
    ocr = [f"{s3}/pdfs", "--out", pages, "--prune"]
    indexing = ["index", f"{s3}/pdfs", "--index", index, "--prune"]

    def disturb(script, arguments):
        """The first kill comes early, so that there is sure to be one."""
        requests, last = itertools.count(), chance.randrange(20, 140 if kills[script] else 40)

        def misbehave(_):
            with lock:
                if next(requests) == last:
                    run.kill()
                if (luck := chance.random()) < 0.04:
                    archive.edit()
                return luck > 0.96 and UNAVAILABLE

        for _ in range(4):
            archive.edit()
        with lock, running(script, *arguments, env=os.environ | flaky.env) as run:
            flaky.before = misbehave
            lock.release()
            run.wait()
            lock.acquire()
            flaky.behave()
        if run.returncode == -signal.SIGKILL:
            kills[script] += 1

    hasty, kills = hasty_ocr(tmp_path, SAVE_SECONDS=0, MOST_SMALL_PARTS=2), Counter()
    for _ in range(4):
        disturb(hasty, ocr)
        for row in rows_of(pages) if bucket.glob(f"{pages}/part-*") else ():
            assert row["status"] != "ok" or row["text"] == archive.pages_of[row["sha256"]][row["page"] - 1]
        disturb(SEARCH, indexing)

    assert kills[hasty] and kills[SEARCH]
    run_script(OCR, *ocr)
    run_script(SEARCH, *indexing)
    assert texts(pages) == archive.texts()
    hits = hits_of(index, "ledger", "-k", 100)
    assert sorted((hit["file"], hit["page"], hit["text"]) for hit in hits) == archive.texts()
