"""Lay out seeded pages whose reading order and word boxes are known, and draw them as a scanner would see them."""

import math
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from sail_pdf.layout.boxes import Box

SIZE = 20  # of the type, in pixels
VOCABULARY = """
a of in to the and for was with from that which were river stone mill bridge garden winter market orchard letter
window village evening morning journey lantern harvest weather council teacher station picture kitchen country
carried painted counted waited opened followed answered remained between against without perhaps already together
"""
WORDS = VOCABULARY.split()


@cache
def default_font(size=SIZE):
    return ImageFont.load_default(size)


def system_font(name, size):
    found = next(Path("/usr/share/fonts").rglob(name), None)
    if found is None:
        pytest.skip(f"needs the font {name}")
    return ImageFont.truetype(found, size)


class Sheet:
    """A page in the making. `rows` holds its rows in reading order, a row its cells, and a cell its words."""

    def __init__(self, seed, font=None):
        self.random = random.Random(seed)
        self.font = font or default_font()
        self.length = cache(self.font.getlength)
        self.leading = SIZE * self.random.uniform(1.15, 1.6)
        self.is_justified = self.random.random() < 0.6
        self.paragraph_gap = self.random.choice([0, 0, 0.5, 1]) * self.leading
        self.rows = []

    def phrase(self, count):
        return " ".join(self.random.choices(WORDS[8:], k=count)).capitalize()

    def cell(self, text, x, y, anchor=0.0, width=None):
        """Words on a line that has its start (anchor 0), middle (0.5) or end (1) at x."""
        words = text.split()
        lengths = [self.length(word) for word in words]
        space = (width - sum(lengths)) / (len(words) - 1) if width and len(words) > 1 else self.length(" ") * 1.2
        x -= anchor * (sum(lengths) + space * (len(words) - 1))
        boxes = []
        for word, length in zip(words, lengths, strict=True):
            boxes.append(Box(x, y, x + length, y + 0.92 * SIZE, word))
            x += length + space
        return boxes

    def line(self, text, x, y, anchor=0.0):
        self.rows.append([self.cell(text, x, y, anchor)])
        return y + self.leading

    def prose(self, left, right, top, count, narrowed=lambda y: None):
        """Some lines of paragraphs. `narrowed(y)` may give other margins for a line. Returns where they end."""
        y, is_first = top, True
        for number in range(count):
            start, end = narrowed(y) or (left, right)
            start += SIZE * (is_first and not self.paragraph_gap)
            is_last = not is_first and 2 < number < count - 3 and self.random.random() < 0.15
            room = (end - start) * (self.random.uniform(0.2, 0.9) if is_last else 1)
            words = [self.random.choice(WORDS)]
            while 1.03 * self.length(" ".join([*words, word := self.random.choice(WORDS)]) + ". ") < room:
                words.append(word)
            text = " ".join(words) + "." * is_last
            width = end - start if self.is_justified and not is_last else None
            self.rows.append([self.cell(text.capitalize() if is_first else text, start, y, width=width)])
            y += self.leading + self.paragraph_gap * is_last
            is_first = is_last
        return y

    def grid(self, count):
        """The left and right edges of some columns."""
        width = SIZE * self.random.uniform(12, 16 if count > 3 else 26)
        gutter = SIZE * self.random.uniform(0.8, 2.5)
        return [(index * (width + gutter), index * (width + gutter) + width) for index in range(count)]

    def columns(self, grid, top, count):
        """Columns of prose, of which the last may be shorter."""
        counts = [count] * (len(grid) - 1) + [self.random.choice([count, max(5, count // 2)])]
        return max(self.prose(left, right, top, lines) for (left, right), lines in zip(grid, counts, strict=True))

    def table(self, left, right, top, count):
        figures = self.random.randint(1, max(1, min(6, int((right - left) / SIZE - 9) // 5)))
        pitch = min(8 * SIZE, (right - left - 9 * SIZE) / figures)
        most_words = max(1, int((right - left - figures * pitch) / (4.6 * SIZE)))
        for number in range(count):
            y = top + number * self.leading
            row = [self.cell(self.phrase(self.random.randint(1, min(6, most_words))), left, y)]
            for index in reversed(range(figures)):
                if self.random.random() < 0.9:
                    row.append(self.cell(f"{self.random.uniform(1, 999):.1f}", right - index * pitch, y, anchor=1))
            self.rows.append(row)
        return top + count * self.leading

    def texts(self):
        return [" ".join(word.text for cell in row for word in cell) for row in self.rows]

    def words(self):
        return [word for row in self.rows for cell in row for word in cell]

    def draw(self, margin=60):
        """The page as a picture, with the corners of each word's ink on it."""
        words = self.words()
        size = [round(max(word[side] for word in words) + 2 * margin) for side in (2, 3)]
        picture = Image.new("L", size, 245)
        pen, corners = ImageDraw.Draw(picture), []
        for word in words:
            place = (word.left + margin, word.top + 0.72 * SIZE + margin)
            pen.text(place, word.text, 20, self.font, anchor="ls")
            left, top, right, bottom = pen.textbbox(place, word.text, self.font, anchor="ls")
            corners.append([(left, top), (right, top), (right, bottom), (left, bottom)])
        return picture, np.array(corners, float)


def title_over_columns(sheet):
    grid = sheet.grid(sheet.random.randint(2, 6))
    anchor = sheet.random.choice([0, 0.5])
    y = sheet.line(sheet.phrase(sheet.random.randint(1, 5)), anchor * grid[-1][1], 0, anchor)
    sheet.columns(grid, y + sheet.leading, sheet.random.randint(5, 30))


def running_head_and_footer(sheet):
    grid = sheet.grid(sheet.random.randint(2, 4))
    sheet.rows.append([sheet.cell("128", 0, 0), sheet.cell(sheet.phrase(2), grid[-1][1], 0, anchor=1)])
    y = sheet.columns(grid, 2.5 * sheet.leading, 24) + 1.5 * sheet.leading
    sheet.rows.append([sheet.cell(sheet.phrase(2), 0, y), sheet.cell("May 1921", grid[-1][1], y, anchor=1)])


def columns_broken_by_headings(sheet):
    grid, y = sheet.grid(sheet.random.randint(2, 4)), 0
    anchor = sheet.random.choice([0, 0.5])
    for _ in range(3):
        y = sheet.line(sheet.phrase(sheet.random.randint(1, 6)), anchor * grid[-1][1], y, anchor)
        y = sheet.columns(grid, y + sheet.leading, sheet.random.randint(5, 12)) + 1.5 * sheet.leading


def columns_broken_by_a_table(sheet):
    grid = sheet.grid(2)
    y = sheet.prose(0, grid[-1][1], 0, 4) + sheet.leading
    y = sheet.columns(grid, y, 10) + 1.5 * sheet.leading
    y = sheet.table(0, grid[-1][1], y, sheet.random.randint(4, 8)) + 1.5 * sheet.leading
    sheet.columns(grid, y, 8)


def columns_broken_by_pictures(sheet):
    for left, right in sheet.grid(sheet.random.randint(2, 5)):
        above = sheet.random.choice([0, 5, 10, 24])
        y = sheet.prose(left, right, 0, above) + sheet.random.uniform(4, 9) * sheet.leading
        sheet.prose(left, right, y, max(0, 18 - above))


def table_inside_a_column(sheet):
    grid = [(0, 22 * SIZE), (24 * SIZE, 46 * SIZE)]
    holder = sheet.random.choice(grid)
    for left, right in grid:
        if (left, right) == holder:
            y = sheet.prose(left, right, 0, sheet.random.choice([0, 6])) + sheet.leading
            y = sheet.table(left, right, y, 10) + sheet.leading
            sheet.prose(left, right, y, sheet.random.choice([0, 8]))
        else:
            sheet.prose(left, right, 0, 26)


def story_over_some_columns(sheet):
    first, *others = sheet.grid(sheet.random.randint(3, 5))
    sheet.prose(*first, 0, 30)
    y = sheet.columns(others, 0, 10) + sheet.leading
    y = sheet.prose(others[0][0], others[-1][1], y, 2) + sheet.leading
    sheet.columns(others, y, 12)


def pull_quote_between_columns(sheet):
    top, bottom = 8 * sheet.leading, 16 * sheet.leading
    sheet.prose(0, 22 * SIZE, 0, 26, lambda y: top < y < bottom and (0, 15 * SIZE))
    sheet.prose(24 * SIZE, 46 * SIZE, 0, 26, lambda y: top < y < bottom and (31 * SIZE, 46 * SIZE))
    for number in range(4):
        sheet.line(sheet.phrase(2), 23 * SIZE, top + (2 + number) * sheet.leading, anchor=0.5)


def columns_with_their_own_headings(sheet):
    anchor = sheet.random.choice([0, 0.5])
    for left, right in sheet.grid(sheet.random.randint(2, 3)):
        y = sheet.line(sheet.phrase(2), left + anchor * (right - left), 0, anchor)
        sheet.prose(left, right, y + sheet.leading, 12)


def two_page_spread(sheet):
    for page in range(2):
        left, right = 40 * SIZE * page, 40 * SIZE * page + 30 * SIZE
        sheet.line(sheet.phrase(3), (left + right) / 2, 0, anchor=0.5)
        sheet.prose(left, right, 2 * sheet.leading, 20)
        sheet.line(str(44 + page), (left, right)[page], 30 * sheet.leading, anchor=page)


def list_in_columns(sheet):
    for column in range(sheet.random.randint(2, 3)):
        for number in range(20):
            text = f"{sheet.phrase(sheet.random.randint(2, 3))}, {sheet.random.randint(1, 300)}"
            sheet.line(text, column * 16 * SIZE, number * sheet.leading)


def table_between_paragraphs(sheet):
    width = SIZE * sheet.random.uniform(20, 50)
    y = sheet.prose(0, width, 0, 4) + sheet.leading
    y = sheet.table(0, width, y, sheet.random.randint(3, 25)) + sheet.leading
    sheet.prose(0, width, y, 4)


def catalogue_with_prices(sheet):
    y = 0
    for number in range(1, 10):
        first = len(sheet.rows)
        end = sheet.prose(3 * SIZE, 25 * SIZE, y, sheet.random.randint(1, 3))
        sheet.rows[first].insert(0, sheet.cell(f"{number}.", 0, y))
        sheet.rows[-1].append(sheet.cell(f"{sheet.random.randint(5, 900)}.00", 31 * SIZE, end - sheet.leading, 1))
        y = end + sheet.paragraph_gap


def form_in_two_columns(sheet):
    for number in range(12):
        fields = [f"{sheet.phrase(1)}: {sheet.phrase(sheet.random.randint(1, 3))}" for _ in range(2)]
        sheet.rows.append([sheet.cell(text, 20 * SIZE * index, number * 2 * SIZE) for index, text in enumerate(fields)])


def table_of_words(sheet):
    for number in range(12):
        y = number * sheet.leading
        cells = [sheet.phrase(2), sheet.phrase(sheet.random.randint(2, 4)), sheet.phrase(1), str(1900 + number)]
        sheet.rows.append([sheet.cell(text, x * SIZE, y) for text, x in zip(cells, (0, 11, 30, 37), strict=True)])


LAYOUTS = [
    title_over_columns,
    running_head_and_footer,
    columns_broken_by_headings,
    columns_broken_by_a_table,
    columns_broken_by_pictures,
    table_inside_a_column,
    story_over_some_columns,
    pull_quote_between_columns,
    columns_with_their_own_headings,
    two_page_spread,
    list_in_columns,
    table_between_paragraphs,
    catalogue_with_prices,
    form_in_two_columns,
    table_of_words,
]


def laid_out(layout, seed, font=None):
    sheet = Sheet(seed, font)
    layout(sheet)
    return sheet


def turn(picture, corners, degrees):
    """A picture turned clockwise, and where some points on it go."""
    turned = picture.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=picture.getpixel((0, 0)))
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    moved = (corners - np.divide(picture.size, 2)) @ [[cos, sin], [-sin, cos]] + np.divide(turned.size, 2)
    return turned, moved


def renderer(picture):
    """What the reader is given: a function that shows the page in about so many pixels.

    Enlarging a small picture more than twofold would only cost time.
    """

    def render(pixels):
        scale = min(math.sqrt(min(pixels, 36e6) / picture.width / picture.height), 16000 / max(picture.size), 2)
        size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
        return np.array(picture.resize(size, Image.Resampling.BILINEAR).convert("RGB"))

    return render
