"""Where the files made from each PDF go."""

import posixpath
from collections.abc import Sequence

from sail_pdf.core.inputs import PICTURES
from sail_pdf.core.storage import absolute, filesystem


def mirrored_names(paths: Sequence[str], inputs: Sequence[str]) -> dict[str, str]:
    """Each PDF's name without its extension, in folders that mirror those beneath the inputs."""

    def rooted(path: str) -> str:
        return posixpath.normpath("/" + path.replace(":/", "/").lstrip("/"))

    folders = [given for given in map(absolute, inputs) if filesystem(given).isdir(given)]
    root = posixpath.commonpath(map(rooted, {*folders, *map(posixpath.dirname, paths)}))
    names, taken = {}, set()
    for path in sorted(paths, key=lambda path: path.lower().endswith(PICTURES)):
        name, extension = posixpath.splitext(rooted(path).removeprefix(root).lstrip("/"))
        name += extension if name.lower() in taken and extension.lower() in PICTURES else ""
        while name.lower() in taken:  # a.pdf beside a.PDF
            name += "_"
        taken.add(name.lower())
        names[path] = name
    return names
