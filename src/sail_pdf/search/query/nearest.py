"""Find the pages that are near a question in meaning, by the compact vectors of the nearest clusters."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from sail_pdf.core.spark.engine import Engine

from ..store.clusters import nearness
from ..store.codes import estimate_in_sql
from ..store.index import Index
from ..store.schema import CENTROIDS, SLOT, as_matrix
from ..store.views import rows_in_parts
from .estimates import NO_SLOTS, Allowed, Moments
from .lookup import is_among, send_slots, slots_in
from .statistics import read_stored

PROBED_CLUSTERS = 60
# If a filter leaves less of the index, its pages may lie in any cluster, so all the compact vectors are read.
LEAST_SHARE_FOR_PROBING = 0.9
FEWEST_SAMPLED = 200  # pages; with fewer in the scope, the whole sample gives a better spread


@dataclass
class Clusters:
    """Its methods need the question's vector in {question_vectors} too, for the parts that are in no segment."""

    engine: Engine
    index: Index
    pages: int  # that can be found
    cosine: str  # the engine's SQL for it
    centroids: np.ndarray
    sample_slots: np.ndarray  # one for each of the sample's chunks, with those of a page together
    sample: np.ndarray

    @staticmethod
    def open(engine: Engine, index: Index, pages: int, cosine: str) -> "Clusters":
        assert index.clustering
        centroids = as_matrix(read_stored(index, CENTROIDS, index.clustering.name)["centroid"]).copy()
        slots, vectors = [NO_SLOTS], [centroids[:0]]
        for name in index.segments:
            if len(sample := read_stored(index, "sample", name)):
                slots.append(sample[SLOT.name].to_numpy())
                vectors.append(as_matrix(sample["embedding"]))
        engine.view("vectors", engine.read([index.file("vectors", name) for name in index.segments]))
        return Clusters(engine, index, pages, cosine, centroids, np.concatenate(slots), np.concatenate(vectors))

    def nearest_pages(self, vector: np.ndarray, allowed: Allowed, wanted: int) -> np.ndarray:
        """So many of the allowed pages, if there are, wherever they lie."""
        allowed_pages = self.pages - len(allowed.never) if allowed.only is None else len(allowed.only)
        if allowed_pages >= LEAST_SHARE_FOR_PROBING * self.pages:
            found = self.probe(vector, allowed, wanted)
            if len(found) == wanted or len(self.centroids) <= PROBED_CLUSTERS:
                return found
        return self.nearest_in(np.arange(len(self.centroids)), vector, allowed, wanted)

    def probe(self, vector: np.ndarray, allowed: Allowed, wanted: int) -> np.ndarray:
        """At most so many of the allowed pages that have a chunk in one of the nearest clusters."""
        clusters = np.argsort(-nearness(vector[None], self.centroids)[0])[:PROBED_CLUSTERS]
        return self.nearest_in(clusters, vector, allowed, wanted)

    def nearest_in(self, clusters: np.ndarray, vector: np.ndarray, allowed: Allowed, wanted: int) -> np.ndarray:
        engine, rows = self.engine, self.engine.table("vectors")
        if len(clusters) < len(self.centroids):
            rows = rows.where(is_among("cluster", clusters.tolist()))
        centres = pa.table({"cluster": clusters.astype(np.int32), "centre": self.centroids[clusters] @ vector})
        estimate = f"centre + {estimate_in_sql(vector, self.centroids)} AS cosine"
        scored = engine.send(centres).join(rows, "cluster").selectExpr(SLOT.name, estimate)
        if loose := self.index.loose_parts:
            chunks = engine.table("question_vectors").crossJoin(rows_in_parts(engine, self.index, "chunks", loose))
            scored = scored.union(chunks.selectExpr(SLOT.name, f"CAST({self.cosine} AS DOUBLE)"))
        if allowed.only is not None:
            scored = scored.join(send_slots(engine, allowed.only), SLOT.name, "semi")
        elif len(allowed.never):
            scored = scored.join(send_slots(engine, allowed.never), SLOT.name, "anti")
        pages = scored.groupBy(SLOT.name).agg(F.max("cosine").alias("cosine"))
        return slots_in(pages.orderBy(F.desc("cosine"), SLOT.name).limit(wanted))

    def moments(self, vector: np.ndarray, scope: np.ndarray | None) -> Moments:
        """The cosines of the sampled pages stand for those of all."""
        slots, starts = np.unique(self.sample_slots, return_index=True)
        if len(slots) < 2:
            return Moments()
        slots, starts = slots[np.argsort(starts)], np.sort(starts)
        cosines = np.maximum.reduceat(self.sample @ vector, starts)
        if scope is not None and np.count_nonzero(in_scope := np.isin(slots, scope)) >= FEWEST_SAMPLED:
            cosines = cosines[in_scope]
        return Moments(float(cosines.mean()), float(cosines.std()) or 1.0, float(cosines.min()))
