"""Turn labelled pages into examples: the description of each piece, with its true kind and links."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from sail_pdf.documents.pdf import Pdf
from sail_pdf.layout.arrange import main_direction, runs_along
from sail_pdf.layout.model.features import PageFeatures, describe
from sail_pdf.layout.model.neighbours import NONE
from sail_pdf.layout.model.network import KINDS
from sail_pdf.layout.model.pieces import Pieces, propose
from sail_pdf.layout.pairs import areas_of
from sail_pdf.layout.upright import turn_upright
from sail_pdf.reading.ocr_choice import Reader

from .inputs import Input, Label, as_scan, read_input, thinned, varied

INSETS = ("table", "figure", "formula")
# Labels that leave a choice of kinds. Whether the lines of such a region are one block is left open too.
OPEN_LABELS = {
    "list": ("item", "paragraph"),
    "prose": ("paragraph", "item", "code"),
    "text": ("paragraph", "heading", "item", "caption", "footnote", "margin", "code"),
}
SCANNED_SHARE, THINNED_SHARE = 0.3, 0.25  # of the made pages
COVERED = 0.6  # of an area, for it to be part of the insets that cover it
MOST_PIECES = 900  # a page with more would outweigh a batch
UNKNOWN = -1


class Example(NamedTuple):
    description: PageFeatures
    allowed: np.ndarray  # for each piece, the kinds that are right. All, if it has no label
    links: np.ndarray  # for each piece and side: 1 within a block, 0 between two, or UNKNOWN


def owners_of(pieces: Pieces, boxes: np.ndarray, kinds: np.ndarray, em: float) -> np.ndarray:
    """For each piece, the number of its label, or UNKNOWN. An area has one only if it is part of an inset."""
    boxes = boxes + em * np.array([-0.3, -0.1, 0.3, 0.1])
    centres = pieces.centres[:, None]
    holds = ((boxes[:, :2] < centres) & (centres < boxes[:, 2:])).all(axis=2)
    owners = np.where(holds.any(axis=1), np.where(holds, areas_of(boxes), np.inf).argmin(axis=1), UNKNOWN)
    for piece in np.flatnonzero(~pieces.is_run):
        area = pieces.boxes[piece]
        shared = (np.minimum(area[2:], boxes[:, 2:]) - np.maximum(area[:2], boxes[:, :2])).clip(0).prod(axis=1)
        shared[~np.isin(kinds, INSETS)] = 0
        owners[piece] = shared.argmax() if shared.sum() > COVERED * areas_of(area) else UNKNOWN
    return owners


def example_of(page: Input) -> Example | None:
    direction = main_direction(page.lines)
    upright = turn_upright(
        [line for line in page.lines if runs_along(line, direction)], direction, page.graphics, page.size
    )
    pieces = propose(upright)
    if not page.labels or not 0 < len(pieces) <= MOST_PIECES:
        return None
    description, kinds = describe(pieces, upright), np.array([label.kind for label in page.labels])
    owners = owners_of(pieces, upright.sheet.upright(np.array([label.box for label in page.labels])), kinds, upright.em)
    allowed = np.array([np.isin(KINDS, OPEN_LABELS.get(kind, kind)) for kind in kinds])[owners]
    is_unlabelled = (owners == UNKNOWN) & pieces.is_run
    allowed[is_unlabelled] = True
    allowed[(owners == UNKNOWN) & ~pieces.is_run] = np.isin(KINDS, "paragraph")

    neighbours = description.neighbours
    is_same = (owners[neighbours] == owners[:, None]) & (owners != UNKNOWN)[:, None]
    is_open = is_same & np.isin(kinds, list(OPEN_LABELS))[owners, None]
    is_open |= (neighbours == NONE) | is_unlabelled[:, None] | is_unlabelled[neighbours]
    halved = description._replace(
        features=description.features.astype(np.float16), relations=description.relations.astype(np.float16)
    )
    return Example(halved, allowed, np.where(is_open, UNKNOWN, is_same).astype(np.int8))


def inputs_in(
    file: Path, regions: list[dict[str, Any]], is_real: bool, reader: Reader | None = None
) -> Iterator[Input]:
    """The inputs of a PDF's labelled pages.

    A real page is scarce, so it gives one as it is, one as a scan, and with a reader one whose pictures OCR has read.
    """
    by_page, chance = defaultdict(list), Random(file.name)
    for region in regions:
        by_page[region.get("page", 1)].append(region)
    with closing(Pdf(file.read_bytes())) as pdf:
        for number, found in by_page.items():
            with pdf.page(number) as page:
                size = np.tile([page.width, page.height], 2)
                typed = read_input(page, [Label(region["kind"], size * region["box"]) for region in found])
                if is_real:
                    inputs = [typed, as_scan(typed, page, chance)]
                elif chance.random() < SCANNED_SHARE:
                    inputs = [as_scan(typed, page, chance)]
                else:
                    inputs = [varied(typed, chance)]
                if reader:
                    inputs.append(read_input(page, typed.labels, reader))
            yield from inputs
            if not is_real and chance.random() < THINNED_SHARE:
                yield thinned(inputs[0], chance)
