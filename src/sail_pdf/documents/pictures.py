"""JPEG, PNG, WebP and TIFF files as documents. Each page is wrapped in a PDF, and is then a page like any other."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from sail_pdf.core.errors import Error
from sail_pdf.core.isolation.child import allow

from .damage import ignoring_damage
from .frames import PHOTOMETRIC, TiffFrame, pages_among_frames
from .page import OpenPage
from .pdf import Pdf
from .source import Source

FORMATS = ["JPEG", "PNG", "WEBP", "TIFF"]
JPEG_FORMATS = ("JPEG", "MPO")  # Pillow's name for a JPEG that has more pictures after the first
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"RIFF", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
MOST_PIXELS, MOST_PAGES = 80e6, 10_000
BYTES_PER_PIXEL = 16  # decoded, converted, wrapped and parsed
USUAL_DPI = 96  # of a picture that does not tell
ORIENTATION, X_RESOLUTION = 274, 282  # tags
WHITE_IS_ZERO = 0
SIDEWAYS = range(5, 9)  # the orientations that swap width and height
JPEG_END = b"\xff\xd9"
# By EXIF orientation: the matrix that lays the stored picture upright on a unit square.
UPRIGHT = {2: "-1 0 0 1 1 0", 3: "-1 0 0 -1 1 1", 4: "1 0 0 -1 0 1", 5: "0 -1 -1 0 1 1", 6: "0 -1 1 0 0 1"}
UPRIGHT |= {7: "0 1 1 0 0 0", 8: "0 1 -1 0 1 0"}


def is_picture(source: Source) -> bool:
    """Whether a file begins as pictures do. One that is called a PDF stays an error, since something went wrong."""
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
        if re.fullmatch(r"decoder \w+ not available", str(error)):
            raise ImportError(f"this build of Pillow cannot read the picture: {error}") from None
        cause = "its start makes no sense" if isinstance(error, Image.UnidentifiedImageError) else error
        raise Error(f"the picture is damaged: {cause}") from None


def too_large() -> Error:
    return Error(f"the picture has over {MOST_PIXELS / 1e6:.0f} megapixels: make it smaller")


def in_eight_bits(image: Any) -> Any:
    """Scale a picture that has more shades. Scanners often use only the lower 10 or 12 of their 16 bits."""
    from PIL import Image

    shades = np.asarray(image, np.float32)
    highest = max(float(shades.max()), 1e-6)
    if image.format == "TIFF" and image.tag_v2.get(PHOTOMETRIC) == WHITE_IS_ZERO:  # Pillow inverts only up to 8 bits
        if image.mode != "F":  # the specks of a blank page must not become black
            highest = max(highest, 2**12 - 1)
        shades = highest - shades
    return Image.fromarray((shades * (255 / highest)).clip(0, 255).astype(np.uint8))


def on_paper(image: Any) -> Any:
    """Return the picture in black and white, 8-bit grey or RGB, with white for what is clear."""
    from PIL import Image

    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        return in_eight_bits(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


def exif_of(image: Any) -> dict[int, Any]:
    with ignoring_damage():
        return dict(image.getexif())
    return {}


def resolution_of(image: Any, exif: dict[int, Any]) -> tuple[float, float]:
    """Return the dots to an inch, across and down. Pillow makes up 72 for a JPEG whose EXIF tells none."""
    is_made_up = image.format in JPEG_FORMATS and image.info.get("jfif_unit") not in (1, 2) and X_RESOLUTION not in exif
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if is_made_up or not (20 <= across <= 10_000 and 20 <= down <= 10_000):
        return USUAL_DPI, USUAL_DPI
    return across, down


def with_end_marker(jpeg: bytes) -> bytes:
    """Add the marker that some cameras and scanners leave out. A file that lacks pixels too is refused.

    With the marker in place, the decoder makes up whatever is missing. So the file is decoded a second time with junk
    before the marker, which changes nothing only if the picture was complete.
    """
    from PIL import Image

    jpeg = jpeg.removesuffix(b"\xff")
    decoded = []
    for junk in (b"", bytes(range(90, 250))):
        with Image.open(io.BytesIO(jpeg + junk + JPEG_END)) as image:
            decoded.append(image.tobytes())
    if decoded[0] != decoded[1]:
        raise Error("the picture is damaged: its end is missing")
    return jpeg + JPEG_END


class Pictures(Pdf):
    """The pages of one picture file."""

    image: Any = None
    frames: list[TiffFrame]

    def page_count(self) -> int:
        from PIL import Image

        with self.checked(), decoding():
            if self.image is None:
                self.file.seek(0)
                image = Image.open(self.file, formats=FORMATS)
                self.frames = (
                    pages_among_frames(self.file, MOST_PAGES + 1) if image.format == "TIFF" else [TiffFrame(0)]
                )
                if len(self.frames) > MOST_PAGES:
                    raise Error(f"the picture has over {MOST_PAGES:,} pages: split it")
                self.image = image
        return len(self.frames)

    def jpeg_pixels(self) -> tuple[Any, bytes]:
        """Return a JPEG's decoded picture and its bytes."""
        from PIL import Image

        self.file.seek(0)
        data = self.file.read()
        try:
            image = Image.open(io.BytesIO(data))
            image.load()
        except OSError:
            data = with_end_marker(data)
            image = Image.open(io.BytesIO(data))
        return image, data

    def embed(self, pdf: Any) -> Any:
        """Return the current frame as an image of that PDF. A plain JPEG goes in as it is."""
        from pikepdf import Name

        image, data = self.jpeg_pixels() if self.image.format in JPEG_FORMATS else (self.image, b"")
        if data and image.mode in ("L", "RGB"):
            stream = pdf.make_stream(data, Filter=Name.DCTDecode)
        else:
            image = on_paper(image)
            stream = pdf.make_stream(image.tobytes())
        stream.Subtype, stream.Width, stream.Height = Name.Image, image.width, image.height
        stream.ColorSpace = Name.DeviceRGB if image.mode == "RGB" else Name.DeviceGray
        stream.BitsPerComponent = 1 if image.mode == "1" else 8
        return stream

    def add_page(self, pdf: Any, frame: TiffFrame) -> None:
        if frame.is_cut_off:
            raise Error("the file is cut off: this page and any after it are missing")
        image = self.image
        image.seek(frame.number)
        if image.width * image.height > MOST_PIXELS:
            raise too_large()
        allow(megabytes=BYTES_PER_PIXEL * image.width * image.height / 1e6)
        if image.format == "PNG":  # its EXIF may follow its pixels, whose damage must not pass for that of the EXIF
            image.load()
        exif = exif_of(image)
        (across, down), orientation = resolution_of(image, exif), exif.get(ORIENTATION, 1)
        scan = self.embed(pdf)
        if image.format == "TIFF":  # Pillow has turned it already
            if orientation in SIDEWAYS:
                across, down = down, across
            orientation = 1
        width, height = 72 * scan.Width / across, 72 * scan.Height / down
        if orientation in SIDEWAYS:
            width, height = height, width
        page = pdf.add_blank_page()
        page.MediaBox = [0, 0, width, height]
        page.Resources.XObject = {"/Scan": scan}
        turn = UPRIGHT.get(orientation, "1 0 0 1 0 0")
        page.Contents = pdf.make_stream(f"q {width:f} 0 0 {height:f} 0 0 cm {turn} cm /Scan Do Q".encode())

    def as_pdf(self, numbers: Iterable[int] = (), compress: bool = True) -> bytes:
        """Return a PDF of the pages with these numbers, or by default of all."""
        import pikepdf

        self.page_count()
        frames = [self.frames[number - 1] for number in numbers]
        saved = io.BytesIO()
        with self.checked(), decoding(), pikepdf.new() as pdf:
            for frame in frames or self.frames:
                self.add_page(pdf, frame)
            pdf.save(saved, compress_streams=compress)
        return saved.getvalue()

    @contextmanager
    def page(self, number: int) -> Iterator[OpenPage]:
        with closing(Pdf(self.as_pdf([number], compress=False))) as pdf, pdf.page(1) as page:
            page.number = number
            yield page
