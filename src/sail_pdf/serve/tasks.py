"""What child processes do for the search page."""

import io
from collections.abc import Sequence

from sail_pdf.core.inputs import InputFile
from sail_pdf.documents.opening import Row, failures_as_rows
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_page
from sail_pdf.viewer.picture import Shares, page_as_read, upright_picture


@failures_as_rows
def look_at_page(asked: Row, *, passwords: Sequence[str]) -> Row:
    """Give a page's `size`. If asked, add a `picture` of a `part` in so many `pixels`, or the `page` as it `reads`."""
    with page_as_read(InputFile(*asked["file"]), asked["sha256"], asked["page"], passwords) as page:
        found: Row = {"size": (page.width, page.height)}
        if "pixels" in asked:
            picture = upright_picture(page, asked["rotation"], asked["pixels"], Shares(*asked["part"]))
            encoded = io.BytesIO()
            picture.save(encoded, "JPEG", quality=88, subsampling=0)
            found["picture"] = encoded.getvalue()
        if "reads" in asked:
            found["page"] = read_page(page, "never", TUNED).as_row()
    return found
