"""Random tables, apart from how they are set."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .wording import Writer

CLOSED_RULINGS = ["grid", "grid", "grid", "rows", "tiles", "framed rows"]
RULINGS = [*CLOSED_RULINGS, "book", "book", "zebra", "none", "header", "columns", "frame"]
SCALES = ["(in millions)", "$ in millions", "(In thousands, except per share data)", "EUR million", "(Unaudited)"]


class MadeCell(NamedTuple):
    text: str
    columns: int = 1
    is_bold: bool = False
    indent: int = 0
    is_sum: bool = False  # it has a rule above it
    is_picture: bool = False
    is_centred: bool = False
    is_joined: bool = False  # with the cell beneath, so that no rule parts them


Row = list[MadeCell]


@dataclass
class MadeTable:
    rows: list[Row]
    header_rows: int
    aligned: str  # for each column: l, r, c, or p for wrapped text
    ruling: str

    def sides(self, number: int, cell: MadeCell) -> list[str]:
        """The ruled sides of a cell in a row."""
        ends_part = number + 1 in (self.header_rows, len(self.rows))
        is_group = cell.columns > 1 and number < self.header_rows
        is_ruled = {
            "top": self.ruling in ("grid", "framed rows")
            or (number == 0 and self.ruling in ("book", "columns"))
            or cell.is_sum,
            "bottom": self.ruling in ("grid", "rows", "framed rows")
            or (self.ruling in ("book", "columns") and (ends_part or is_group))
            or (self.ruling in ("header", "frame") and number + 1 == self.header_rows)
            or (self.ruling == "sums" and number < self.header_rows and bool(cell.text)),
            "left": self.ruling in ("grid", "columns"),
            "right": self.ruling in ("grid", "columns"),
        }
        if cell.is_joined and number + 1 < len(self.rows):
            is_ruled["bottom"] = False
        if number and self.rows[number][0] is cell and self.rows[number - 1][0].is_joined:
            is_ruled["top"] = False
        return [side for side in is_ruled if is_ruled[side]]


def cells(*texts: str) -> Row:
    return [MadeCell(text) for text in texts]


def titles(writer: Writer, count: int) -> Row:
    longest = writer.one_of(1, 1, 2, 3, 6)
    corner = writer.one_of("", writer.label(), writer.label())
    if writer.happens(0.2):
        first = writer.year()
        return cells(corner, *(str(first + column) for column in range(count - 1)))
    return cells(corner, *(writer.label(1, longest) for _ in range(count - 1)))


def row_labels(writer: Writer) -> Callable[[int], str]:
    year, longest = writer.year(), writer.one_of(1, 2, 3, 5, 9)
    return writer.one_of(
        *[lambda row: writer.label(1, longest)] * 6,
        *[lambda row: str(year + row), lambda row: str(row + 1), lambda row: writer.code()],
    )


def row_count(writer: Writer) -> int:
    return writer.randint(*writer.one_of((1, 3), (2, 6), (3, 8), (3, 8), (6, 14), (12, 30)))


def figures(writer: Writer, widest: int) -> MadeTable:
    count, label, shared = writer.randint(2, widest), row_labels(writer), writer.numbers()
    makers = [shared if writer.happens(0.6) else writer.numbers() for _ in range(count - 1)]
    header, missing, blank = [titles(writer, count)], writer.one_of(0, 0, 0, 0.1, 0.4), writer.one_of("", "", "-", "na")
    if count > 2 and writer.happens(0.35):
        span = writer.choice([span for span in range(2, count) if (count - 1) % span == 0])
        header.insert(0, [MadeCell(""), *(MadeCell(writer.label(), span) for _ in range((count - 1) // span))])
    rows, has_sections = list(header), writer.happens(0.2)
    for number in range(row_count(writer)):
        if has_sections and (number == 0 or writer.happens(0.2)):
            rows.append([MadeCell(writer.label(1, 4), count, is_bold=writer.happens(0.7))])
        rows.append(cells(label(number), *(blank if writer.happens(missing) else make() for make in makers)))
    if writer.happens(0.06):
        rows[len(header) :] = [
            [row[0]._replace(text=f"{row[0].text} {'.' * 14}"), *row[1:]] for row in rows[len(header) :]
        ]
    if len(rows) > 4 and writer.happens(0.08):  # it goes on from the page before
        rows, header = rows[len(header) :], []
    aligned = writer.choice("lllc") + writer.choice("rrccl") * (count - 1)
    return MadeTable(rows, len(header), aligned, writer.choice(RULINGS))


def statement(writer: Writer, widest: int) -> MadeTable:
    """Accounts, with sections, sums and currency signs in columns of their own."""
    periods, year = writer.randint(1, max(2, min(5, widest - 3))), writer.year()
    scale, highest = MadeCell(writer.one_of("", "", writer.choice(SCALES))), writer.one_of(999, 99_999, 9_999_999)
    dates = [writer.one_of("", "", "December 31, ") + str(year - period) for period in range(periods)]
    rows = [[scale, *(MadeCell(date, 2) for date in dates)]]
    if writer.happens(0.5):
        rows.insert(0, [MadeCell(""), MadeCell(f"{writer.name(2, 3)} {writer.date()}", 2 * periods)])
    if periods % 2 == 0 and writer.happens(0.5):
        groups = [
            MadeCell(f"{writer.name(2, 3)}\n{writer.one_of('', writer.date())}".strip(), periods) for _ in range(2)
        ]
        rows = [[MadeCell(""), *groups], rows[-1]]
    if writer.happens(0.25):
        rows.append([MadeCell(""), MadeCell(writer.choice(SCALES), 2 * periods)])
    header_rows, has_blanks, is_centred = len(rows), writer.happens(0.5), writer.happens(0.25)

    def line(label: MadeCell, sign: str, is_sum: bool = False) -> Row:
        row = [label]
        for _ in range(periods):
            amount = writer.one_of(*["{:,}"] * 6, "({:,})", "—").format(writer.randint(1, highest))
            row += [MadeCell(sign, is_sum=is_sum), MadeCell(amount, is_sum=is_sum)]
        return row

    for _ in range(writer.randint(1, 5)):
        for _ in range(writer.one_of(0, 1, 1, 1, 2)):
            title = writer.one_of(writer.label(1, 3), f"{writer.label(1, 9)}:", writer.label(1, 5).upper())
            rows.append(
                [MadeCell(title, 1 + 2 * periods, writer.happens(0.6), is_centred=is_centred and title.isupper())]
            )
        for number in range(writer.randint(1, 8)):
            label = MadeCell(writer.label(1, writer.one_of(3, 5, 7, 7, 24)), indent=1)
            rows.append(line(label, "$" if number == 0 else ""))
        total = MadeCell(f"Total {writer.words(1, 4)}", is_bold=writer.happens(0.4), indent=writer.one_of(0, 2))
        rows.append(line(total, writer.one_of("", "$"), is_sum=True))
        if has_blanks:
            rows += [[MadeCell("", 1 + 2 * periods)]] * writer.randint(1, 2)
    return MadeTable(rows, header_rows, "l" + "lr" * periods, writer.one_of("sums", "sums", "zebra", "rows"))


def texts(writer: Writer, widest: int) -> MadeTable:
    """Cells of running text, or of lists."""
    count, longest = writer.randint(2, max(2, min(5, widest - 2))), writer.one_of(6, 12, 25, 45)

    def listed() -> str:
        return "\n".join(f"• {writer.label(2, 9)}" for _ in range(writer.randint(1, 5)))

    def wordy() -> str:
        return writer.label(2, longest) + writer.one_of("", ".")

    makers = [writer.one_of(wordy, wordy, wordy, wordy, listed, writer.label, writer.numbers()) for _ in range(count)]
    makers[0], makers[-1] = writer.one_of(writer.label, writer.label, writer.code, wordy), wordy
    header = [cells(*(writer.label() for _ in makers))] if writer.happens(0.85) else []
    if header and count > 2 and writer.happens(0.15):  # a few very tall rows, as in surveys of laws
        rows = [
            cells(
                writer.name(1, 1),
                *(writer.one_of(writer.prose(5), writer.prose(2), "Y") for _ in range(count - 2)),
                writer.prose(5),
            )
            for _ in range(writer.randint(1, 3))
        ]
        return MadeTable(header + rows, 1, "l" + "p" * (count - 1), "grid")
    rows = [
        cells(*("" if writer.happens(0.07) else make() for make in makers))
        for _ in range(writer.randint(2 - len(header), 7))
    ]
    ruling = writer.choice(RULINGS if header and len(rows) > 2 else CLOSED_RULINGS)
    aligned = "".join("p" if make in (wordy, listed) else "l" for make in makers)
    return MadeTable(header + rows, len(header), aligned, ruling)


def records(writer: Writer, widest: int) -> MadeTable:
    kinds = [writer.label, writer.name, writer.code, writer.date, writer.word, writer.numbers(), writer.numbers()]
    kinds += [lambda: writer.one_of("Yes", "No"), lambda: writer.one_of("X", "", "")]
    makers = [writer.label, *writer.choices(kinds, k=writer.randint(1, min(widest, 6) - 1))]
    rows = [cells(*(make() for make in makers)) for _ in range(1 + row_count(writer))]
    header = cells(*(writer.label(1, 2) for _ in makers))
    return MadeTable([header, *rows], 1, writer.choice("llc") * len(makers), writer.choice(RULINGS))


def properties(writer: Writer, widest: int) -> MadeTable:
    """Labels and their values, which rules or shades make a table."""
    values = [writer.name, writer.date, writer.code, writer.numbers(), lambda: f"{writer.name()}\n{writer.name()}"]
    colon = writer.one_of("", ":")
    rows = [cells(writer.label(1, 3) + colon, writer.choice(values)()) for _ in range(writer.randint(3, 9))]
    return MadeTable(rows, 0, writer.one_of("ll", "ll", "lr"), writer.one_of("grid", "rows", "zebra", "tiles"))


def to_fill_in(writer: Writer, widest: int) -> MadeTable:
    count, label, filled = writer.randint(2, min(widest, 6)), row_labels(writer), writer.one_of(0, 0, 0.15, 0.3)
    value = writer.one_of(writer.numbers(), lambda: "X", writer.word)
    rows = [
        cells(label(number), *(value() if writer.happens(filled) else "" for _ in range(count - 1)))
        for number in range(writer.randint(2, 10))
    ]
    ruling = writer.choice([*CLOSED_RULINGS, "book", "zebra"])
    return MadeTable([titles(writer, count), *rows], 1, "l" * count, ruling)


def one_column(writer: Writer, widest: int) -> MadeTable:
    longest = writer.one_of(3, 5, 12)
    rows = [cells(writer.label(1, longest)) for _ in range(writer.randint(4, 10))]
    return MadeTable(rows, 1, "l", writer.one_of("grid", "grid", "tiles"))


def invoice_items(writer: Writer, widest: int) -> MadeTable:
    longest = writer.one_of(0, 0, 1, 3, 5)
    money = writer.one_of("{:,.2f}", "${:,.2f}", "{:.2f} €", "{:.2f}")

    def amount() -> str:
        return money.format(writer.uniform(1, 3000))

    def described() -> str:
        details = (
            writer.one_of(writer.label(2, 9), f"{writer.label(1, 1)}: {writer.code()}")
            for _ in range(writer.randint(0, longest))
        )
        return "\n".join([writer.label(1, 6), *details])

    before = writer.one_of([], [], [writer.code], [lambda: str(writer.randint(1, 9))])
    between = [lambda: str(writer.randint(1, 20)), amount, lambda: "19%", writer.date][: writer.randint(0, widest // 2)]
    makers = [*before, described, *between, amount]
    rows = [cells(*(writer.label(1, 2) for _ in makers))]
    rows += [cells(*(make() for make in makers)) for _ in range(writer.one_of(1, 1, 2, 3, 4, 6, 10))]
    sums = writer.randint(0, 4)
    if sums and writer.happens(0.4):
        rows.append(cells(*[""] * len(makers)))
    for _ in range(sums):
        rows.append(cells(*[""] * (len(makers) - 2), writer.label(1, 2) + writer.one_of("", ":"), amount()))
    aligned = "l" * (len(before) + 1) + "r" * (len(between) + 1)
    return MadeTable(rows, 1, aligned, writer.choice([*RULINGS, "header", "header", "none"]))


def with_groups(writer: Writer, table: MadeTable) -> MadeTable:
    """With a first column in which one label stands for several rows."""
    rows, is_open = [], False
    for number, row in enumerate(table.rows):
        goes_on = table.header_rows <= number < len(table.rows) - 1 and writer.happens(0.65)
        rows.append([MadeCell("" if is_open else writer.label(), is_joined=goes_on), *row])
        is_open = goes_on
    return MadeTable(rows, table.header_rows, "l" + table.aligned, table.ruling)


def with_title(writer: Writer, table: MadeTable) -> MadeTable:
    title = MadeCell(writer.name(2, 7), len(table.aligned), is_bold=True)
    return MadeTable([[title], *table.rows], table.header_rows + 1, table.aligned, table.ruling)


def with_pictures(writer: Writer, table: MadeTable) -> MadeTable:
    for row in table.rows[table.header_rows :]:
        row[-1] = row[-1]._replace(is_picture=writer.happens(0.7))
    return table


def make_table(writer: Writer, width: float) -> MadeTable:
    """A table of any kind for a column that is `width` ems wide."""
    kinds = [*[figures] * 7, *[texts] * 5, statement, statement, records, records, to_fill_in, to_fill_in, one_column]
    kinds += [properties, invoice_items]
    kind = writer.choice(kinds)
    table = kind(writer, max(3, min(12, int(width / 4.5))))
    if kind in (figures, texts, records) and width > 30 and writer.happens(0.18):
        table = with_groups(writer, table)
    if table.ruling in CLOSED_RULINGS and kind is not one_column and writer.happens(0.1):
        table = with_title(writer, table)
    return with_pictures(writer, table) if table.ruling == "grid" and kind is texts and writer.happens(0.2) else table
