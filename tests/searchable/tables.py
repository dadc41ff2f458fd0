"""Pages tables made without OCR, so that a test knows every box."""

import hashlib
import math
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from sail_pdf.pages.schema import TABLE

LINES = ["The orchard gave forty crates of pears", "and I set a press by the north gate", "where the smith can mend it"]


def words_of(lines=LINES, centre=(200, 200), angle=0, size=12, gap=4, score=0.99):
    """Words set along lines that are turned clockwise about a point, each with its upright box."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    words = []
    for number, line in enumerate(lines, 1):
        along = -10 * size
        for text in line.split():
            length = len(text) * size * (0.4 if "i" in text else 0.55)
            ahead, below = along + length / 2, 1.25 * size * (number - 2)
            width, height = length * abs(cos) + size * abs(sin), length * abs(sin) + size * abs(cos)
            x, y = centre[0] + ahead * cos - below * sin, centre[1] + ahead * sin + below * cos
            box = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height}
            words.append({"text": text, "line": number, "score": score, "angle": angle, **box})
            along += length + gap
    return words


def row_of(path, /, page=1, **columns):
    """The row of a page that OCR read, with other values where given."""
    modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    file = {"path": path.resolve().as_posix(), "file": path.name, "size": path.stat().st_size, "modified": modified}
    read = {"status": "ok", "source": "ocr", "confidence": 0.99, "text": "\n".join(LINES), "words": words_of()}
    shape = {"page": page, "width": 400, "height": 400, "rotation": 0}
    return file | read | shape | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()} | columns


def write_table(folder, rows):
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, TABLE), folder / "part-1.parquet")
    return folder
