"""Tables whose cells are known: drawn on a page, or in many styles as bare words and rules, which is quicker."""

import random
from dataclasses import dataclass, field

import numpy as np

import drawn
from drawn import text, wrapped
from sail_pdf.layout.boxes import Box
from sail_pdf.layout.graphics import Ruling
from sail_pdf.layout.tables.lines import Setting
from sail_pdf.layout.tables.phrases import phrases_of
from sail_pdf.pages.flow import shape_of

EM, LEADING = 10, 12
NOUNS = ["harbour", "ferry", "pilot", "cargo", "berth", "crane", "ticket", "engine"]
NOUNS += ["ledger", "anchor", "channel", "wages", "season", "repairs", "fuel", "quay"]
LINKS = ["of", "the", "and", "for", "with", "near", "after"]
RULINGS = ["grid", "rows", "book", "stripes", "none"]
KINDS = ["amount", "amount", "count", "share", "word", "name", "text", "date"]


def width_of(words, size=10, font="F"):
    """The ruler knows no euro sign, which is as wide as a digit."""
    return drawn.width_of(words.replace("€", "0"), size, font)


def set_row(y, cells, places, size=10, font="F"):
    """A negative place is that of a cell's right end. A line break in a cell is kept."""
    return [
        text(x if x > 0 else -x - width_of(line, size, font), y + 1.2 * size * number, line, size, font)
        for cell, x in zip(cells, places, strict=True)
        for number, line in enumerate(cell.splitlines())
    ]


def set_rows(y, rows, places, step=18, has_header=True):
    content = []
    for number, row in enumerate(rows):
        content += set_row(y, row, places, font="B" if has_header and not number else "F")
        y += step + 12 * max(cell.count("\n") for cell in row)
    return content


def rows_of(cells):
    """The texts, row by row. A cell that spans others stands in its first place."""
    height, width = shape_of(cells)
    rows = [[""] * width for _ in range(height)]
    for cell in cells:
        rows[cell.row][cell.column] = cell.text
    return rows


def on_one_line(rows):
    return [[cell.replace("\n", " ") for cell in row] for row in rows]


def entry_of(kind, chance):
    if kind == "amount":
        amount = f"{chance.uniform(1, 10 ** chance.randint(1, 5)):,.2f}"
        return f"({amount})" if chance.random() < 0.15 else amount
    if kind in ("count", "share"):
        return str(chance.randint(1, 400)) if kind == "count" else f"{chance.uniform(0, 99):.1f}%"
    if kind == "date":
        return f"{chance.randint(10, 28)}/0{chance.randint(1, 9)}/2025"
    if kind in ("word", "name"):
        return " ".join(chance.sample(NOUNS, 1 if kind == "word" else chance.randint(1, 3))).title()
    words = [chance.choice(LINKS if number % 2 else NOUNS) for number in range(chance.choice([1, 3, 3, 5, 7, 11]))]
    return " ".join(words).capitalize()


@dataclass
class MadeTable:
    rows: list
    ruling: str
    padding: int
    is_centred: bool
    lines: list = field(default_factory=list)
    words: list = field(default_factory=list)
    is_bold: list = field(default_factory=list)
    rules: list = field(default_factory=list)

    def write(self, x, y, words, is_bold):
        self.lines.append([])
        for word in words.split():
            box = Box(x, y - EM / 2, x + width_of(word), y + EM / 2, word, (len(self.words),))
            self.lines[-1].append(box)
            self.words.append(box)
            self.is_bold.append(is_bold)
            x += width_of(f"{word} ")

    def as_scanned(self, chance):
        """OCR gives boxes of any height, a little off their place, and knows no bold type."""
        for line in self.lines:
            shift, half = chance.gauss(0, 0.5), chance.uniform(3.8, 7)
            for index, box in enumerate(line):
                left, right = box.left + chance.gauss(0, 0.6), box.right + chance.gauss(0, 0.6)
                line[index] = Box(left, box.middle + shift - half, right, box.middle + shift + half, *box[4:])
                self.words[box.words[0]] = line[index]
        self.is_bold = [False] * len(self.words)

    def region(self):
        ruling = Ruling.of(np.array(self.rules, float).reshape(-1, 4), EM)
        phrases = [phrase for line in self.lines for phrase in phrases_of(line, ruling, EM)]
        return phrases, Setting(self.words, self.is_bold, ruling, EM)


def made_table(seed, is_scanned=False):
    chance = random.Random(seed)
    kinds = [chance.choice(["word", "name", "text", "date"]), *chance.choices(KINDS, k=chance.randint(1, 5))]
    blank = chance.choice([0, 0, 0.15])
    rows = [[entry_of(chance.choice(["word", "name"]), chance) for _ in kinds]]
    for _ in range(chance.randint(2, 10)):
        rows.append(
            [
                "" if column > 1 and chance.random() < blank else entry_of(kind, chance)
                for column, kind in enumerate(kinds)
            ]
        )
    table = MadeTable(rows, chance.choice(RULINGS), chance.choice([0, 3, 5, 8, 14]), chance.random() < 0.25)
    widths = [chance.randint(110, 220) if kind == "text" else chance.randint(60, 120) for kind in kinds]
    sides = [0 if kind in ("word", "name", "text", "date") else chance.choice([1, 1, 0.5, 0]) for kind in kinds]
    gutter, has_bold_header = chance.choice([8, 12, 20]), chance.random() < 0.7
    xs, y = np.cumsum([0, *(width + gutter for width in widths)]).tolist(), 0
    for number, row in enumerate(rows):
        cells = [wrapped(cell, width) if cell else [] for cell, width in zip(row, widths, strict=True)]
        height = max(map(len, cells))
        for column, lines in enumerate(cells):
            drop = (height - len(lines)) / 2 if table.is_centred else 0
            for index, line in enumerate(lines):
                x = xs[column] + gutter / 2 + sides[column] * (widths[column] - width_of(line))
                table.write(
                    x, y + table.padding / 2 + (drop + index + 0.5) * LEADING, line, has_bold_header and not number
                )
        if table.ruling in ("grid", "rows", "stripes") or (table.ruling == "book" and number < 2):
            table.rules.append((0, y, xs[-1], y))
        y += height * LEADING + table.padding
    if table.ruling in ("grid", "rows", "book"):
        table.rules.append((0, y, xs[-1], y))
    if table.ruling == "grid":
        table.rules += [(x, 0, x, y) for x in xs]
    if is_scanned:
        table.as_scanned(chance)
    return table
