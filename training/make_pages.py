"""Make the labelled pages on which the layout model is trained.

    python -m training.make_pages FOLDER

Needs chromium, pdflatex and soffice. Each NAME.pdf gets its regions as NAME.json. Files that exist are kept.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import pypdf

from .made import browser, latex, lookalikes, office

# For each typesetter: how many documents it makes, and of how many pages.
SETTERS = {
    "browser": (browser.make_pdf, 36, 100),
    "latex": (latex.make_pdf, 20, 25),
    "lookalikes": (lookalikes.make_pdf, 7, 100),
    "office": (office.make_pdf, 2, 80),
}
LINK = "https://region.invalid/"


def take_regions(page: pypdf.PageObject, number: int) -> list[dict[str, Any]]:
    """Remove the links that mark a page's regions, and give the box around those of each region."""
    width, height = float(page.mediabox.width), float(page.mediabox.height)
    corners = defaultdict(list)
    for reference in page.annotations or ():
        link = reference.get_object()
        if (target := link.get("/A", {}).get("/URI", "")).startswith(LINK):
            left, bottom, right, top = map(float, link["/Rect"])
            corners[target] += [(left / width, 1 - top / height), (right / width, 1 - bottom / height)]
    page.annotations = None
    regions = []
    for target, points in corners.items():
        xs, ys = zip(*points, strict=True)
        box = [round(side, 4) for side in (min(xs), min(ys), max(xs), max(ys))]
        regions.append({"page": number, "kind": target.removeprefix(LINK).split("/")[0], "box": box})
    return regions


def make_document(setter: str, number: int, pages: int, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        document = pypdf.PdfWriter(clone_from=SETTERS[setter][0](number, pages, Path(scratch)))
    regions = [region for place, page in enumerate(document.pages, 1) for region in take_regions(page, place)]
    target.with_suffix(".json").write_text(json.dumps({"regions": regions}), encoding="utf-8")
    document.write(target)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for setter, (_, documents, pages) in SETTERS.items():
        for number in range(documents):
            if not (target := folder / f"{setter}-{number:02}.pdf").exists():
                make_document(setter, number, pages, target)
                print(target, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    main(**vars(parser.parse_args()))
