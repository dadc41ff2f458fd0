"""What child processes do for the search page."""

import io
from collections.abc import Sequence

from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import Row, failures_as_rows
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_page
from sail_pdf.viewer.picture import page_as_read, upright_picture


@failures_as_rows
def look_at_page(asked: Row, *, passwords: Sequence[str]) -> Row:
    """Its `size`. With `pixels`, a `picture` of a `part`. With `tables`, those of its typed text."""
    with page_as_read(InputFile(*asked["file"]), asked["sha256"], asked["page"], passwords) as page:
        found: Row = {"size": (page.width, page.height)}
        if "pixels" in asked:
            picture = upright_picture(page, asked["rotation"], asked["pixels"], asked["part"])
            picture.save(data := io.BytesIO(), "JPEG", quality=88, subsampling=0)
            found["picture"] = data.getvalue()
        if "tables" in asked:
            blocks = read_page(page, "never", TUNED).blocks or ()
            found["tables"] = [list(map(tuple, block.cells)) for block in blocks if block.cells]
    return found
