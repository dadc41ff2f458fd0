"""JPEG, PNG, WebP and TIFF files as documents. Each page is wrapped in a PDF, and is then a page like any other."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from sail_pdf.core.errors import Error
from sail_pdf.core.isolation.child import allow

from .page import OpenPage
from .pdf import Pdf
from .source import Source

FORMATS = ["JPEG", "PNG", "WEBP", "TIFF"]
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"RIFF", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
MOST_PIXELS, MOST_PAGES = 80e6, 10_000
BYTES_PER_PIXEL = 16  # decoded, converted, wrapped and parsed
USUAL_DPI = 96  # of a picture that does not tell
ORIENTATION, SUBFILE_TYPE = 274, 254
# By EXIF orientation: the matrix that lays the stored picture upright on a unit square.
UPRIGHT = {2: "-1 0 0 1 1 0", 3: "-1 0 0 -1 1 1", 4: "1 0 0 -1 0 1", 5: "0 -1 -1 0 1 1", 6: "0 -1 1 0 0 1"}
UPRIGHT |= {7: "0 1 1 0 0 0", 8: "0 1 -1 0 1 0"}


def is_picture(source: Source) -> bool:
    """A picture that is called a PDF stays an error: something has gone wrong with it."""
    if source.path.lower().endswith(".pdf"):
        return False
    source.seek(0)
    start = source.read(4)
    source.check()
    return start.startswith(SIGNATURES)


@contextmanager
def decoding() -> Iterator[None]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise too_large() from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError) as error:
        cause = "its start makes no sense" if isinstance(error, Image.UnidentifiedImageError) else error
        raise Error(f"the picture is damaged: {cause}") from None


def too_large() -> Error:
    return Error(f"the picture has over {MOST_PIXELS / 1e6:.0f} megapixels: make it smaller")


def on_paper(image: Any) -> Any:
    """In black and white, 8-bit grey or RGB, with white for what is clear."""
    from PIL import Image

    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        shades = np.asarray(image, np.float32)
        return Image.fromarray((shades * (255 / max(float(shades.max()), 1e-6))).clip(0).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


class Pictures(Pdf):
    """The pages of one file."""

    image: Any = None
    frames: list[int]

    def page_count(self) -> int:
        from PIL import Image

        with self.checked(), decoding():
            if self.image is None:
                self.file.seek(0)
                image: Any = Image.open(self.file, formats=FORMATS)
                self.frames = [0]
                for frame in range(1, min(image.n_frames, MOST_PAGES + 1) if image.format == "TIFF" else 0):
                    image.seek(frame)
                    self.frames += [] if image.tag_v2.get(SUBFILE_TYPE, 0) & 1 else [frame]  # no thumbnails
                if len(self.frames) > MOST_PAGES:
                    raise Error(f"the picture has over {MOST_PAGES:,} pages: split it")
                self.image = image
        return len(self.frames)

    def add_page(self, pdf: Any, frame: int) -> None:
        from pikepdf import Name

        (image := self.image).seek(frame)
        if image.width * image.height > MOST_PIXELS:
            raise too_large()
        allow(megabytes=BYTES_PER_PIXEL * image.width * image.height / 1e6)
        dpi = [float(own) for own in image.info.get("dpi", (0, 0))]
        dpi = dpi if all(20 <= own <= 10_000 for own in dpi) else [USUAL_DPI] * 2
        orientation = image.getexif().get(ORIENTATION, 1)
        image.load()
        if image.format == "TIFF":  # Pillow has turned it already
            dpi, orientation = dpi[:: -1 if orientation in range(5, 9) else 1], 1
        described: dict[str, Any] = {"Subtype": Name.Image, "Width": image.width, "Height": image.height}
        if image.format == "JPEG" and image.mode in ("L", "RGB"):
            self.file.seek(0)
            data, described["Filter"] = self.file.read(), Name.DCTDecode
        else:
            data = (image := on_paper(image)).tobytes()
        described["ColorSpace"] = Name.DeviceRGB if image.mode == "RGB" else Name.DeviceGray
        size = [72 * pixels / own for pixels, own in zip(image.size, dpi, strict=True)]
        width, height = size[:: -1 if orientation in range(5, 9) else 1]
        page = pdf.add_blank_page()
        page.MediaBox = [0, 0, width, height]
        page.Resources.XObject = {
            "/Scan": pdf.make_stream(data, BitsPerComponent=1 if image.mode == "1" else 8, **described)
        }
        turn = UPRIGHT.get(orientation, "1 0 0 1 0 0")
        page.Contents = pdf.make_stream(f"q {width:f} 0 0 {height:f} 0 0 cm {turn} cm /Scan Do Q".encode())

    def as_pdf(self, numbers: Iterable[int] = (), compress: bool = True) -> bytes:
        """Some pages, or all."""
        import pikepdf

        count = self.page_count()
        with self.checked(), decoding(), pikepdf.new() as pdf:
            for number in numbers or range(1, count + 1):
                self.add_page(pdf, self.frames[number - 1])
            pdf.save(saved := io.BytesIO(), compress_streams=compress)
        return saved.getvalue()

    @contextmanager
    def page(self, number: int) -> Iterator[OpenPage]:
        with closing(Pdf(self.as_pdf([number], compress=False))) as pdf, pdf.page(1) as page:
            page.number = number
            yield page
