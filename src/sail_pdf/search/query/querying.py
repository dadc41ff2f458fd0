"""An index that stays open for questions, while it is written to and however long the pauses are."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Self, TypedDict, Unpack

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sail_pdf.core.errors import Error, UsageError, plain_errors
from sail_pdf.core.options import Location, Locations, as_list, engine_options
from sail_pdf.core.spark.engine import Engine, open_engine
from sail_pdf.core.storage import absolute

from ..store.index import Index
from .candidates import RERANKED
from .hits import Hits
from .options import Scope, Search
from .retrieval import Retrieval
from .searcher import Searcher

SCORES_PER_PASS = 2_000_000  # questions times pages; the engine holds that many scores in memory
PAGES_PER_PASS = 3_000  # whose text and vectors the client fetches at once


class Flags(TypedDict, total=False):
    mode: str
    path: Locations | None
    where: str | None
    passages: int
    rerank: bool | None
    literal: bool
    distinct: bool
    exact: bool
    folder: Locations | None
    without: Locations | None


def check_questions(questions: list[str]) -> None:
    if not all(question.strip() for question in questions):
        raise UsageError("the question is empty")


def search_of(
    k: int = 5,
    *,
    mode: str = "hybrid",
    path: Locations | None = None,
    where: str | None = None,
    passages: int = 1,
    rerank: bool | None = None,
    literal: bool = False,
    distinct: bool = False,
    exact: bool = False,
    folder: Locations | None = None,
    without: Locations | None = None,
) -> Search:
    scope = Scope(tuple(as_list(path)), where, distinct, exact, tuple(as_list(folder)), tuple(sorted(as_list(without))))
    return Search(k, mode, scope, passages, mode == "hybrid" if rerank is None else rerank, literal)


class SearchIndex:
    """An open index. Use it in a `with` block, or call `close`. Threads may share it, and are answered in turn.

    Args:
        index: Its folder or URL.
        workers: The partitions that a query uses; by default one for each core.
        remote: The `sc://` address of a server to use in place of an engine of its own.
        spark: Or a session of the caller's.
    """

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

    def search(self, question: str, k: int = 5, **flags: Unpack[Flags]) -> Hits:
        """Find the pages that answer a question.

        Args:
            question: Words, with any of the operators "phrase", +must, -not and prefix*.
            k: The most hits to return.
            mode: `hybrid`, `vector` or `keyword`.
            path: Search only the paths that match one of these globs.
            folder: Search only beneath these folders, which are absolute and taken literally.
            without: Leave out exactly these paths.
            where: Search only the pages that meet this SQL condition on them and their documents.
            passages: The most hits on one page.
            rerank: Whether the reranker orders the best chunks. By default it does in hybrid mode.
            literal: Take the operators as plain text.
            distinct: Give a page once, however many files have it.
            exact: Score every page, even in an index that is clustered.

        Example:
            >>> with SearchIndex("index") as index:
            ...     hits = index.search("When are the fees due?", k=3, where="year >= 2024")
        """
        (hits,) = self.search_each([question], k, **flags)
        return hits

    def search_each(self, questions: Iterable[str], k: int = 5, **flags: Unpack[Flags]) -> Iterator[Hits]:
        """The hits of each question, found in as few passes over the index as memory allows. See `search`."""
        # Bytes that a terminal's encoding does not know arrive as lone surrogates, which the tokenizer refuses.
        waiting, search = [question.encode(errors="replace").decode() for question in questions], search_of(k, **flags)
        check_questions(waiting)
        while waiting:
            with self._lock, plain_errors():
                answers = self._answer_some(waiting, search)
            yield from answers
            waiting = waiting[len(answers) :]

    def _connect(self) -> Engine:
        self._engine = self._engine or self._opened.enter_context(open_engine(self._options))
        return self._engine

    def _answer_some(self, questions: list[str], search: Search) -> list[Hits]:
        """Answer the first questions, or none if a writer came between, or the server had forgotten an idle session."""
        index, used_before = Index.load(self._url), self._searcher is not None
        try:
            if not self._searcher or self._searcher.retrieval.index.contents() != index.contents():
                self._searcher = None  # its views are about to be replaced
                self._searcher = Searcher.open(Retrieval.open(self._connect(), index))
            else:
                index.check_present()
            most = min(SCORES_PER_PASS // self._searcher.retrieval.pages, PAGES_PER_PASS // max(search.k, RERANKED))
            answers = self._searcher.search(questions[: max(1, most)], search)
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
