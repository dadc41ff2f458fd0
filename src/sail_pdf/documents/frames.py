"""Find the pages among the frames of a TIFF file."""

import warnings
from typing import IO, NamedTuple

SUBFILE_TYPE, OLD_SUBFILE_TYPE, PHOTOMETRIC = 254, 255, 262  # tags
IS_THUMBNAIL, IS_MASK = 1, 4  # bits of the subfile type
OLD_THUMBNAIL, MASK_PHOTOMETRIC = 2, 4
BIG_TIFF = 43  # the version whose header is twice as long


class TiffFrame(NamedTuple):
    number: int  # from 0, among all the file's frames
    is_cut_off: bool = False


def pages_among_frames(file: IO[bytes], most: int) -> list[TiffFrame]:
    """Return the frames that are neither thumbnails nor masks, but no more than `most`.

    Pillow's own count fails at a mask, and takes a directory that is cut off for a copy of the one before.
    """
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    file.seek(0)
    header = file.read(8)
    if BIG_TIFF in header[2:4]:
        header += file.read(8)
    directory = ImageFileDirectory_v2(header)
    pages: list[TiffFrame] = []
    seen: set[int] = set()
    while directory.next and directory.next not in seen and len(pages) < most:
        index, offset = len(seen), directory.next
        seen.add(offset)
        file.seek(offset)
        with warnings.catch_warnings(action="ignore"):
            directory.load(file)
        # If the file ends within a directory, Pillow leaves `next` as it was.
        if directory.next == offset and not file.read(1):
            return [*pages, TiffFrame(index, is_cut_off=True)]
        is_extra = (
            directory.get(SUBFILE_TYPE, 0) & (IS_THUMBNAIL | IS_MASK)
            or directory.get(OLD_SUBFILE_TYPE) == OLD_THUMBNAIL
            or directory.get(PHOTOMETRIC) == MASK_PHOTOMETRIC
        )
        if not is_extra:
            pages.append(TiffFrame(index))
    return pages or [TiffFrame(0)]
