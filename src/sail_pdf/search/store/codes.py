"""The compact copy of a vector: two bits for each dimension of its difference from its cluster's centre.

Parquet readers decode lists slowly, so the bits lie in plain 64-bit columns, and an inner product is estimated by
counting bits. This is the method of RaBitQ, without its random rotation.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

STORED_BITS = 2
QUESTION_BITS = 3  # each one more makes the SQL longer, and gains less
# The distance between levels, in standard deviations, that rounds a normal distribution with the least error.
LEVEL_STEPS = {2: 0.996, 3: 0.586}


class Rounded(NamedTuple):
    """Vectors as `scales` times a level for each dimension. Levels lie evenly around zero."""

    planes: np.ndarray  # by vector, bit and word: that bit of 64 levels
    scales: np.ndarray


def rounded(vectors: np.ndarray, bits: int) -> Rounded:
    count, dimensions = vectors.shape
    squares = np.einsum("ij,ij->i", vectors, vectors)
    steps = LEVEL_STEPS[bits] * np.sqrt(np.maximum(squares, 1e-20) / dimensions)
    levels = np.clip(np.floor(vectors / steps[:, None]) + 2 ** (bits - 1), 0, 2**bits - 1).astype(np.uint8)
    # With this scale, the estimate of an inner product is neither too high nor too low on average.
    along = np.einsum("ij,ij->i", vectors, levels - np.float32((2**bits - 1) / 2))
    padded = np.pad(levels, ((0, 0), (0, -dimensions % 64)))
    planes = np.stack([np.packbits((padded >> bit) & 1, axis=1, bitorder="little") for bit in range(bits)], axis=1)
    return Rounded(planes.view("<i8").reshape(count, bits, -1), squares / np.maximum(along, 1e-20))


def column_of(bit: int, word: int) -> str:
    return f"bit{bit}_{word}"


def encode(vectors: np.ndarray, clusters: np.ndarray, centroids: np.ndarray) -> dict[str, pa.Array]:
    """The columns of the compact copy, for vectors whose clusters are known."""
    differences = vectors - centroids[clusters]
    planes, scales = rounded(differences, STORED_BITS)
    columns = {
        "scale": scales.astype(np.float32),
        "shift": differences @ centroids.mean(axis=0),  # what all questions share is not rounded
    }
    for bit, word in np.ndindex(planes.shape[1:]):
        columns[column_of(bit, word)] = planes[:, bit, word]
    return {name: pa.array(values) for name, values in columns.items()}


def estimate_in_sql(question: np.ndarray, centroids: np.ndarray) -> str:
    """An expression for the inner product of a question with a row's difference from its centre."""
    (planes,), (scale,) = rounded((question - centroids.mean(axis=0))[None], QUESTION_BITS)
    # Two planes of signs have the inner product `dimensions - 2 * differing bits`.
    counts = []
    for stored_bit, question_bit in np.ndindex(STORED_BITS, QUESTION_BITS):
        differing = (
            f"bit_count({column_of(stored_bit, word)} ^ {value}L)" for word, value in enumerate(planes[question_bit])
        )
        counts.append(f"{2 ** (stored_bit + question_bit)} * ({' + '.join(differing)})")
    if_all_agree = (2**STORED_BITS - 1) * (2**QUESTION_BITS - 1) * len(question)
    return f"(shift + scale * {float(scale) / 4:.9e} * ({if_all_agree} - 2 * ({' + '.join(counts)})))"
