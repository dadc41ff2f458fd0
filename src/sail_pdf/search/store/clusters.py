"""Find the centres of the index's vectors with k-means, and the nearest centres to a vector."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from .files import Workplace, new_name
from .schema import CENTROIDS, VECTOR, as_matrix

CLUSTER_CHOICES = ("auto", "always", "never")
FEWEST_CLUSTERED = 50_000  # chunks; reading fewer whole takes no longer than the extra steps of a clustered query
GROWTH_BEFORE_RETRAINING = 4
TRAINED_PER_CLUSTER = 40  # vectors; faiss advises no fewer than 39
ROUNDS = 10
SEED = 1


def cluster_count(chunks: int) -> int:
    """A query compares itself with every centre, and reads a fixed number of clusters. Both then grow with the root."""
    return min(chunks, round(2 * math.sqrt(chunks)))


def stage_centroids(place: Workplace, parts: Sequence[str], chunks: int) -> str:
    """A task: cluster a sample of the `chunks` vectors that these parts hold. Gives the name of the new file."""
    import faiss  # only a large index needs it

    clusters, chance = cluster_count(chunks), np.random.default_rng(SEED)
    share, samples = clusters * TRAINED_PER_CLUSTER / chunks, []
    for part in parts:
        if len(vectors := place.read("chunks", part, ["embedding"])["embedding"]):
            samples.append(as_matrix(vectors)[chance.random(len(vectors)) < share])
    sample = np.concatenate(samples)
    kmeans = faiss.Kmeans(sample.shape[1], clusters, niter=ROUNDS, seed=SEED, min_points_per_centroid=1)
    kmeans.train(sample)
    name = new_name()
    centroids = pa.array(list(np.asarray(kmeans.centroids)), VECTOR)
    rows = {"cluster": np.arange(clusters, dtype=np.int32), "centroid": centroids}
    place.stage(CENTROIDS, name, pa.table(rows))
    return name


def nearness(vectors: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """For each vector and centre, a number that is the higher the shorter their distance is."""
    products = vectors @ centroids.T
    products -= np.einsum("ij,ij->i", centroids, centroids) / 2
    return products


def clusters_of(vectors: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    at_once = 2048  # keeps the matrix of distances small
    found = [nearness(vectors[at : at + at_once], centroids).argmax(axis=1) for at in range(0, len(vectors), at_once)]
    return np.concatenate(found).astype(np.int32)
