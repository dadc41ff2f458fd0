"""Draw a figure from its document. This runs in a child process, as all use of PDFium does."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import failures_as_rows, kept_open
from sail_pdf.documents.source import open_stored

PIXELS_PER_POINT = 200 / 72  # enough to read a chart's smallest labels
MOST_PIXELS = 3e6  # a poster's figure is drawn coarser
MARGIN = 2  # points, so that a line on the figure's edge is whole


@failures_as_rows
def draw_figure(figure: dict[str, Any], *, passwords: Sequence[str]) -> dict[str, Any]:
    """The upright `picture`, as PNG, of a `box` on a `page`, if the file is still the one that was read."""
    file = InputFile(figure["path"], figure["size"], figure["modified"])
    document = kept_open((file.path, figure["sha256"]), lambda: open_stored(file, figure["sha256"]), passwords)
    with document.page(figure["page"]) as page:
        x, y, width, height = figure["box"]
        box = np.array([x - MARGIN, y - MARGIN, x + width + MARGIN, y + height + MARGIN])
        box = box.clip(0, [page.width, page.height] * 2)
        area = max(float(np.prod(box[2:] - box[:2])), 1)
        pixels = page.render_part(box, min(PIXELS_PER_POINT, math.sqrt(MOST_PIXELS / area)))
    encoded = io.BytesIO()
    Image.fromarray(np.rot90(pixels, -(figure["rotation"] or 0) // 90)).save(encoded, "PNG")
    return {"picture": encoded.getvalue()}
