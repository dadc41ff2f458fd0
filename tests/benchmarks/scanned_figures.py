"""How many figures of scanned tables lose their sign or their decimal point, and how many of those look sure.

    uv run tests/benchmarks/scanned_figures.py [--tables 40] [--seed 0]

Each table is made from its seed: its font, its size of type, and the kind of poor scan. Needs Liberation and DejaVu.
"""

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sail_pdf_reader import read_page

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.degraded_scans import DPI, degraded
from recognition.typeset import renderer

FONTS = ["LiberationSans-Regular", "LiberationSerif-Regular", "LiberationSansNarrow-Regular", "DejaVuSans"]
KINDS = ["photo", "jpeg", "photo", "coarse", "fax"]
LABELS = ["North quay", "South quay", "Ferries", "Pilots", "Harbour dues", "Repairs"]
COLUMNS = 4
DOUBTFUL = 0.8  # the score below which the review report and the search page mark a word


def figure(chance, column):
    sign = chance.choice(["", "", "-", "−"])
    value = chance.choice([chance.uniform(1, 10), chance.uniform(10, 99), chance.uniform(10, 400)])
    return [f"{value:.1f}", f"{sign}{value:.0f}%", f"{sign}{value:.2f}", f"{sign}{value:.1f}"][column]


def made_table(seed):
    """A poor scan of a table, and each figure with the place of its middle, as fractions of the sides."""
    chance = random.Random(seed)
    em = chance.uniform(7, 10) * DPI / 72
    font = ImageFont.truetype(next(Path("/usr/share/fonts").rglob(f"{chance.choice(FONTS)}.ttf")), em)
    pitch, step, is_ruled = chance.uniform(5, 7) * em, chance.uniform(1.4, 1.9) * em, chance.random() < 0.5
    picture = Image.new("L", (round(13 * em + COLUMNS * pitch), round((len(LABELS) + 3) * step)), 255)
    pen, figures = ImageDraw.Draw(picture), []
    for row, label in enumerate(LABELS):
        y = (row + 2) * step
        pen.text((2 * em, y), label, 0, font, anchor="lm")
        for column in range(COLUMNS):
            text, right = figure(chance, column), 10 * em + (column + 1) * pitch
            pen.text((right, y), text, 0, font, anchor="rm")
            figures.append((text, (right - font.getlength(text) / 2) / picture.width, y / picture.height))
            if is_ruled:
                pen.rectangle((right + em / 2 - pitch, y - step / 2, right + em / 2, y + step / 2), outline=0, width=2)
    return degraded(picture, KINDS[seed % len(KINDS)], np.random.default_rng(seed)).convert("L"), figures


def plain(text):
    return re.sub("[−–—]", "-", text)


def outcome(truth, words):
    text, truth = plain(" ".join(word["text"] for word in words)), plain(truth)
    if text == truth:
        kind = "right"
    elif re.sub(r"\D", "", text) != re.sub(r"\D", "", truth):
        kind = "wrong digits"
    elif text.startswith("-") != truth.startswith("-"):
        kind = "wrong sign"
    elif not re.fullmatch(r"-?\d+(\.\d+)?%?", text) or ("." in text) == ("." in truth):
        kind = "other marks"
    else:
        kind = "wrong point"
    is_doubtful = any(word["score"] < DOUBTFUL for word in words)
    return f"{kind}, marked as doubtful" if is_doubtful else kind


def outcomes(seed):
    picture, figures = made_table(seed)
    found = [[] for _ in figures]
    places = np.array([(x, y) for _, x, y in figures])
    for line in read_page(renderer(picture))[0]:
        for word in line["words"]:
            offsets = np.abs(places - (word["x"] + word["width"] / 2, word["y"] + word["height"] / 2))
            nearest = offsets.sum(axis=1).argmin()
            if offsets[nearest].max() < 0.07:
                found[nearest].append(word)
    return [(truth, words, outcome(truth, words)) for (truth, _, _), words in zip(figures, found, strict=True)]


def main(tables, seed):
    counts = Counter(kind for number in range(tables) for _, _, kind in outcomes(seed + number))
    for kind, count in sorted(counts.items()):
        print(f"{count:5}  {kind}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="of the first table")
    main(**vars(parser.parse_args()))
