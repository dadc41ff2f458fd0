"""An index that stays open for questions, while it is written to and however long the pauses are."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Self

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sail_pdf.core.engine import Engine, open_engine
from sail_pdf.core.errors import Error, UsageError, plain_errors
from sail_pdf.core.options import Location, check_choice, check_number, engine_options
from sail_pdf.core.storage import absolute

from .index import Index
from .ranking import SCORES
from .searcher import Hit, Searcher

MOST_HITS = 10_000
SCORES_PER_PASS = 2_000_000  # questions times pages; the engine holds that many scores in memory


def check_query(questions: list[str], k: int, mode: str) -> None:
    check_number("-k", k, 1, MOST_HITS)
    check_choice("--mode", mode, SCORES)
    if not all(question.strip() for question in questions):
        raise UsageError("the question is empty")


class SearchIndex:
    """Use it in a `with` block, or call `close`. Threads may share it, and are answered one at a time."""

    def __init__(
        self,
        index: Location,
        *,
        workers: int | None = None,
        remote: str | None = None,
        spark: SparkSession | None = None,
    ) -> None:
        self._url, self._options = absolute(index), engine_options(workers, remote, spark)
        self._opened, self._lock = ExitStack(), threading.RLock()
        self._engine: Engine | None = None
        self._searcher: Searcher | None = None

    def __enter__(self) -> Self:
        with self._lock, plain_errors():
            Index.load(self._url)
            self._connect()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._engine = self._searcher = None
            self._opened.close()

    def search(self, question: str, k: int = 5, *, mode: str = "hybrid", path: str | None = None) -> list[Hit]:
        """The best `k` pages. The keywords are the flags of the query command."""
        (hits,) = self.search_each([question], k, mode=mode, path=path)
        return hits

    def search_each(
        self, questions: Iterable[str], k: int = 5, *, mode: str = "hybrid", path: str | None = None
    ) -> Iterator[list[Hit]]:
        """The hits of each question, found in as few passes over the index as memory allows."""
        # Bytes that a terminal's encoding does not know arrive as lone surrogates, which the tokenizer refuses.
        waiting = [question.encode(errors="replace").decode() for question in questions]
        check_query(waiting, k, mode)
        while waiting:
            with self._lock, plain_errors():
                answers = self._answer_some(waiting, k, mode, path)
            yield from answers
            waiting = waiting[len(answers) :]

    def _connect(self) -> Engine:
        self._engine = self._engine or self._opened.enter_context(open_engine(self._options))
        return self._engine

    def _answer_some(self, questions: list[str], k: int, mode: str, path: str | None) -> list[list[Hit]]:
        """None are answered if a writer came between, or the server had forgotten an idle session."""
        index, used_before = Index.load(self._url), self._searcher is not None
        try:
            if not self._searcher or (self._searcher.index.parts, self._searcher.path_glob) != (index.parts, path):
                self._searcher = None  # its views are about to be replaced
                self._searcher = Searcher.open(self._connect(), index, path)
            else:
                index.check()
            answers = self._searcher.search(questions[: max(1, SCORES_PER_PASS // self._searcher.pages)], k, mode)
        except Error:
            if index.is_intact():
                raise
            return []
        except PySparkException:
            if used_before:
                self.close()
            elif index.is_intact():
                index.blame()
                raise
            return []
        return answers if index.is_intact() else []
