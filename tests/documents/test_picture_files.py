"""Picture files that use the rarer corners of their formats."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from sail_pdf import Error
from sail_pdf.documents.pictures import Pictures

SUBFILE_TYPE, PHOTOMETRIC = 254, 262


def sheet(shade, size=(96, 48)):
    return Image.new("L", size, shade)


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tiff_of(*frames):
    """Each frame is a picture and some tags."""
    file = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(file) as writer:
        for image, tags in frames:
            image.save(writer, "TIFF", tiffinfo=tags)
            writer.newFrame()
    return file.getvalue()


def with_tag(data, tag, old, new):
    """Change a tag that Pillow will not write."""
    before, after = (struct.pack("<HHIH", tag, 3, 1, value) for value in (old, new))
    assert data.count(before) == 1
    return data.replace(before, after)


def pixels_of(pictures, number=1):
    with pictures.page(number) as page:
        return page.render(5_000).mean(axis=2)


def shades_of(data):
    pictures = Pictures(data)
    return [round(np.median(pixels_of(pictures, number + 1))) for number in range(pictures.page_count())]


def test_thumbnails_and_masks_are_no_pages():
    thumbnail, mask = (sheet(10, (8, 8)), {SUBFILE_TYPE: 1}), (Image.new("RGB", (8, 8)), {SUBFILE_TYPE: 4})
    data = with_tag(tiff_of(thumbnail, (sheet(100), {}), mask, (sheet(200), {}), thumbnail), PHOTOMETRIC, 2, 4)
    assert shades_of(data) == [100, 200]


def test_a_file_of_one_thumbnail_is_that_picture():
    assert shades_of(tiff_of((sheet(100), {SUBFILE_TYPE: 1}))) == [100]


@pytest.mark.parametrize("kept", [-4, 1, 30, 100])
def test_a_tiff_that_is_cut_off_keeps_its_whole_pages_and_names_the_loss(kept):
    data = tiff_of(*((sheet(shade), {}) for shade in (50, 100, 150, 200)))
    with Image.open(io.BytesIO(data)) as image:
        image.seek(2)
        pictures = Pictures(data[: image.tag_v2.offset + kept])
    assert pictures.page_count() == 3
    assert np.median(pixels_of(pictures, 2)) == 100
    with pytest.raises(Error, match="cut off"):
        pixels_of(pictures, 3)


@pytest.mark.parametrize("black", [65_535, 4_095])
def test_a_deep_tiff_in_which_zero_is_white(black):
    shades = np.zeros((48, 96), np.uint16)
    shades[:, :24] = black
    seen = pixels_of(Pictures(with_tag(saved(Image.fromarray(shades), "TIFF"), PHOTOMETRIC, 1, 0)))
    assert (seen[5, 5], seen[5, -5]) == (0, 255)


@pytest.mark.parametrize("options", [{}, {"progressive": True}])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(mode, options):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (48, 96), np.uint8))
    data = saved(noise.convert(mode), "JPEG", **options)
    for missing in 1, 2:
        assert (pixels_of(Pictures(data[:-missing])) == pixels_of(Pictures(data))).all()
    with pytest.raises(Error, match="damaged"):
        pixels_of(Pictures(data[:-200]))


@pytest.mark.parametrize(("tags", "width"), [({271: "Maker"}, 72), ({282: 192, 283: 192, 296: 2}, 36)])
def test_a_jpeg_whose_exif_tells_no_resolution_has_the_usual_one(tags, width):
    exif = Image.Exif()
    exif.update(tags)
    with Pictures(saved(sheet(100), "JPEG", exif=exif)).page(1) as page:
        assert page.width == width


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_damaged_exif_does_not_spoil_a_picture(kind):
    assert shades_of(saved(sheet(100), kind, exif=b"Exif\0\0nonsense", lossless=True)) == [100]


def test_a_decoder_that_pillow_lacks_is_no_damage(monkeypatch):
    data = saved(sheet(100), "PNG")
    monkeypatch.delattr(Image.core, "zip_decoder")
    with pytest.raises(ImportError, match="Pillow"):
        shades_of(data)
