"""Random documents whose structure is known: nonsense in the shape of a report."""

from typing import NamedTuple

NOUNS = """harbour ledger vessel berth pilot weather cargo invoice channel council timetable season passenger warehouse
contract repair survey budget licence insurance crane tide district schedule inspection equipment training revenue
maintenance supplier quarter agreement capacity delivery committee""".split()  # noqa: SIM905
OTHERS = """the the the of of and and to in a for with is was were has should may each every northern annual public
early remains shows covers requires between during after against new total general""".split()  # noqa: SIM905
RULINGS = ["grid", "book", "rows", "zebra", "none", "header", "columns"]


class Cell(NamedTuple):
    text: str
    rows: int = 1
    columns: int = 1


class Table(NamedTuple):
    rows: list[list[Cell | None]]  # None where another cell spans the place
    header_rows: int
    aligned: str  # for each column: l, r, c, or p for wrapped text
    ruling: str

    def cells(self):
        return [
            [row, row + cell.rows - 1, column, column + cell.columns - 1, cell.text]
            for row, own in enumerate(self.rows)
            for column, cell in enumerate(own)
            if cell
        ]


class Writer:
    def __init__(self, chance, is_narrow):
        self.chance, self.is_narrow = chance, is_narrow

    def words(self, least, most):
        count = self.chance.randint(least, most)
        picked = [self.chance.choice(NOUNS if n in (0, count - 1) else NOUNS + OTHERS) for n in range(count)]
        return " ".join(picked).capitalize()

    def prose(self):
        return " ".join(self.words(6, 20) + "." for _ in range(self.chance.randint(1, 7)))

    def figures(self):
        """A maker of one column's values."""
        form, top = self.chance.choice(
            [("{:,.0f}", 9e4), ("{:.1f}", 99), ("{:,.2f}", 5e3), ("{:.0f}%", 99), ("${:,.0f}", 9e3)]
        )
        return lambda: form.format(self.chance.uniform(1, top))

    def table(self):
        chance = self.chance
        kind = chance.choice(["figures", "figures", "grouped", "sections", "wrapped", "words", "invoice", "spanning"])
        count, ruling = chance.randint(2, 3 if self.is_narrow else 5), chance.choice(RULINGS)
        makers, aligned = [self.figures() for _ in range(count)], "l" + chance.choice("rrc") * count
        header = [[Cell(self.words(1, 1)) for _ in range(count + 1)]]
        body = [[Cell(self.words(1, 2)), *(Cell(make()) for make in makers)] for _ in range(chance.randint(3, 10))]
        if kind == "figures" and chance.random() < 0.5:
            header = [[Cell(""), *(Cell(str(2018 + n)) for n in range(count))]]
            for row in chance.sample(body, 2):
                row[chance.randint(1, count)] = Cell("")
        elif kind == "grouped":
            groups = [[Cell(self.words(1, 1), columns=2), None] for _ in range(count // 2)]
            header = [
                [Cell(self.words(1, 1), rows=2), *(cell for group in groups for cell in group)],
                [None, *header[0][1:]],
            ]
            header, body, aligned = ([row[: len(header[0])] for row in rows] for rows in (header, body, [aligned]))
            aligned = aligned[0]
        elif kind == "sections":
            for place in (len(body) // 2 + 1, 0):
                body.insert(place, [Cell(self.words(1, 2)), *[Cell("")] * count])
        elif kind == "wrapped":
            aligned = chance.choice(["lp"] if self.is_narrow else ["lp", "lpp", "lpr"])
            make = {"l": lambda: self.words(1, 2), "p": lambda: self.words(3, 16), "r": makers[0]}
            header, body = [header[0][: len(aligned)]], [[Cell(make[way]()) for way in aligned] for _ in body[:6]]
        elif kind == "words":
            aligned, body = "l" * (count + 1), [[Cell(self.words(1, 1)) for _ in row] for row in body]
        elif kind == "invoice" and not self.is_narrow:
            header, aligned = [list(map(Cell, ["No.", "Description", "Qty", "Price", "Amount"]))], "lprrr"
            lines = [
                (str(n), self.words(2, 12), chance.randint(1, 30), chance.uniform(1, 400))
                for n in range(1, len(body) + 1)
            ]
            body = [
                list(map(Cell, [n, what, str(many), f"{price:.2f}", f"{many * price:,.2f}"]))
                for n, what, many, price in lines
            ]
        elif kind == "spanning":
            body, ruling, aligned = body[: len(body) // 2 * 2], "grid", "ll" + aligned[2:]
            for number, row in enumerate(body):
                row[:2] = None if number % 2 else Cell(self.words(1, 1), rows=2), Cell(self.words(1, 1))
        return Table(header + body, len(header), aligned, ruling)

    def document(self, is_numbered):
        """Pairs of a kind and its content. A heading's kind is its level."""
        chance, counts, tables = self.chance, [0, 0, 0], 0
        parts, level = [(0, self.words(3, 7)), ("p", self.prose())], 0
        for _ in range(chance.randint(6, 10)):
            level = chance.randint(1, min(level + 1, 3))
            counts[level - 1 :] = [counts[level - 1] + 1, 0, 0][: 4 - level]
            number = ".".join(map(str, counts[:level])) + " " if is_numbered else ""
            parts += [(level, number + self.words(1, 6)), ("p", self.prose())]
            for kind in chance.choices(["p", "table", "ul", "ol", "code"], [6, 5, 1.5, 1, 0.5], k=chance.randint(0, 2)):
                if kind == "table":
                    tables += 1
                    parts += [("caption", f"Table {tables}: {self.words(2, 7)}")] * (chance.random() < 0.6)
                    parts += [("table", self.table()), ("p", self.prose())]
                elif kind == "code":
                    parts.append((kind, f"for {chance.choice(NOUNS)} in rows:\n    total += rate(1)\nprint(total)"))
                else:
                    parts.append((kind, self.prose() if kind == "p" else [self.words(2, 22) for _ in range(3)]))
        return parts
