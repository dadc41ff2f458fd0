"""Write a page operator by operator, to make PDFs whose text is not what they show. Places are from the top left."""

import io
import zlib
from contextlib import closing

import pikepdf
import pypdfium2 as pdfium
from pikepdf import Dictionary, Name
from PIL import Image

from sail_pdf.documents.pdf import Pdf
from sail_pdf.layout.words import flat
from sail_pdf.reading.content import gather
from sail_pdf.reading.ocr_choice import TUNED
from sail_pdf.reading.page import read_page
from support import new_pdf

WIDTH, HEIGHT = 595, 842
FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique", "M": "Courier"}
SENTENCES = [
    "The harbour board met in the old customs house to settle the winter timetable.",
    "Most members wished to keep the early boat, although few people use it after the harvest.",
    "A letter from the school was read aloud and the chairman promised an answer within the week.",
    "Repairs to the northern slipway will begin as soon as the weather allows the divers to work.",
    "Nobody objected when the clerk proposed that the fares should stay as they are until spring.",
    "The pilot reported that the channel has shifted again and that two buoys must be moved.",
]
RULER = new_pdf()


def width_of(words, size=10, font="F"):
    RULER.set_font("courier" if font == "M" else "helvetica", "B" * (font == "B"), size)
    return RULER.get_string_width(words)


def text(x, y, words, size=10, font="F", before=""):
    """`before` holds operators that apply to this text alone."""
    return f"q BT {before} /{font} {size} Tf {x:.2f} {HEIGHT - y:.2f} Td <{words.encode('cp1252').hex()}> Tj ET Q\n"


def box(x, y, width, height, grey=1):
    return f"q {grey} g {x} {HEIGHT - y - height} {width} {height} re f Q\n"


def rule(left, top, right, bottom):
    return f"q 0.5 w {left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S Q\n"


def wrapped(words, width, size=10):
    lines = [""]
    for word in words.split():
        if lines[-1] and width_of(f"{lines[-1]} {word}", size) > width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
    return lines


def paragraph(x, y, words, width=480, size=10, step=13, **style):
    """One piece of content for each line."""
    return [text(x, y + step * n, line, size, **style) for n, line in enumerate(wrapped(words, width, size))]


def picture(x, y, width, height):
    return f"q {width} 0 0 {height} {x} {HEIGHT - y - height} cm /Picture Do Q\n"


def drawn(*pages, claims=None, names=None, image=None, annotations=(), change=None, **page_keys):
    """`claims` maps letters of the font F to the text that it claims for them, and `names` to other glyphs."""
    pdf = pikepdf.new()
    fonts = {
        f"/{key}": Dictionary(
            Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(f"/{name}"), Encoding=Name.WinAnsiEncoding
        )
        for key, name in FONTS.items()
    }
    if names:
        differences = [item for sign, name in names.items() for item in (ord(sign), Name(f"/{name}"))]
        fonts["/F"].Encoding = Dictionary(BaseEncoding=Name.WinAnsiEncoding, Differences=differences)
    if claims:
        pairs = "".join(f"<{ord(a):02x}> <{b.encode('utf-16-be', 'surrogatepass').hex()}>\n" for a, b in claims.items())
        cmap = (
            f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(claims)} beginbfchar {pairs} endbfchar"
        )
        fonts["/F"].ToUnicode = pdf.make_stream(f"{cmap} endcmap".encode())
    resources = Dictionary(Font=Dictionary({key: pdf.make_indirect(font) for key, font in fonts.items()}))
    if image:
        described = {"Width": image.width, "Height": image.height, "ColorSpace": Name.DeviceGray, "BitsPerComponent": 8}
        data = zlib.compress(image.convert("L").tobytes())
        resources.XObject = {
            "/Picture": pdf.make_stream(data, Subtype=Name.Image, Filter=Name.FlateDecode, **described)
        }
    for content in pages:
        page = pdf.add_blank_page(page_size=(WIDTH, HEIGHT))
        page.Resources, page.Contents = resources, pdf.make_stream("".join(content).encode())
        for key, value in page_keys.items():
            page.obj[f"/{key}"] = value
    if annotations:
        pdf.pages[0].Annots = [pdf.make_indirect(Dictionary(**own)) for own in annotations]
        pdf.Root.AcroForm = Dictionary(Fields=[own for own in pdf.pages[0].Annots if own.Subtype == Name.Widget])
    if change:
        change(pdf)
    pdf.save(saved := io.BytesIO())
    return saved.getvalue()


def field(x, y, width, height, **keys):
    return {"Subtype": Name.Widget, "T": f"at {x} {y}", "Rect": [x, HEIGHT - y - height, x + width, HEIGHT - y], **keys}


def reading(data, ocr="never", number=1, reader=TUNED):
    pdf = Pdf(data)
    try:
        with pdf.page(number) as page:
            return read_page(page, ocr, reader)
    finally:
        pdf.close()


def words_on(data):
    """The words of a typed page, as layout is given them."""
    with closing(Pdf(data)) as pdf, pdf.page(1) as page:
        return flat(gather(page, None).lines)


def text_of(content, **options):
    row = reading(drawn(content, **options))
    assert (row.status, row.source) == ("ok", "text")
    return row.text


def table(x, y, rows, widths, ruling="none", step=18):
    """Figures are set right. A cell that is None is spanned by the one to its left."""
    content, xs = [], [x + sum(widths[:column]) for column in range(len(widths) + 1)]
    for number, row in enumerate(rows):
        lines = max(cell.count("\n") + 1 for cell in row if cell is not None)
        top, y = y, y + step + 12 * (lines - 1)
        content += [box(x, top, sum(widths), y - top, 0.88)] * (ruling == "shaded" and number % 2 == 0)
        for column, cell in enumerate(row):
            for index, line in enumerate((cell or "").split("\n") if cell else ()):
                is_figure = column and (line.strip("-(+<") or "0")[0].isdigit()
                left = xs[column + 1] - 5 - width_of(line) if is_figure else xs[column] + 5
                content.append(text(left, top + 12.5 + 12 * index, line, font="F" if number else "B"))
            content += [rule(xs[column], top, xs[column], y)] * (ruling == "grid" and cell is not None)
        content += [rule(xs[-1], top, xs[-1], y)] * (ruling == "grid")
        content += [rule(x, top, xs[-1], top)] * (ruling == "grid" or (ruling == "book" and number < 2))
    return content + [rule(x, y, xs[-1], y)] * (ruling in ("grid", "book"))


def rendered(data):
    """The first page as a picture at 200 dpi."""
    with pdfium.PdfDocument(data) as pdf:
        return pdf[0].render(200 / 72).to_pil()


def scanned(data, degrees=0.6):
    """The first page as a picture, a little askew."""
    image = rendered(data).rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    return drawn([picture(0, 0, WIDTH, HEIGHT)], image=image)
