"""Random charts and diagrams, as strokes that both SVG and TikZ can draw. The y axis points down."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from .wording import Writer

COLOURS = ["4472c4", "ed7d31", "a5a5a5", "ffc000", "5b9bd5", "70ad47", "264478", "9e480e"]
Point = tuple[float, float]


class Stroke(NamedTuple):
    points: list[Point]
    colour: str
    is_filled: bool = False


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "middle"  # or start, or end
    angle: int = 0
    is_title: bool = False


@dataclass
class Drawing:
    width: float
    height: float
    size: float  # of its type
    strokes: list[Stroke] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def line(self, *points: Point, colour: str = "555555") -> None:
        self.strokes.append(Stroke(list(points), colour))

    def box(self, left: float, top: float, right: float, bottom: float, colour: str, is_filled: bool = True) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        self.strokes.append(Stroke(corners, colour, is_filled))

    def oval(self, x: float, y: float, across: float, down: float, colour: str, is_filled: bool = True) -> None:
        turns = [step * math.tau / 10 for step in range(11)]
        points = [(x + across * math.cos(turn), y + down * math.sin(turn)) for turn in turns]
        self.strokes.append(Stroke(points, colour, is_filled))


class Plot(NamedTuple):
    """The part of a chart that holds the data."""

    left: float
    top: float
    right: float
    bottom: float


def add_legend(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> Plot:
    """Gives the room that the legend leaves."""
    size, is_beside = drawing.size, writer.happens(0.35) and drawing.width > 30 * drawing.size
    is_above, is_stacked = writer.happens(0.2), writer.happens(0.2) and drawing.height > 20 * size
    for number in range(series):
        if is_beside:
            x, y = plot.right - 9 * size, plot.top + (2 + 1.6 * number) * size
        elif is_stacked:
            x, y = plot.left + 4 * size, plot.bottom - (0.7 + 1.4 * number) * size
        else:
            x = plot.left + (number + 0.4) * (plot.right - plot.left) / (series + 0.6)
            y = plot.top + size if is_above else plot.bottom - size
        drawing.box(x, y - 0.3 * size, x + 0.6 * size, y + 0.3 * size, COLOURS[number])
        text = writer.label(3, 6) if is_stacked and not is_beside else writer.label(1, 1 + is_beside)[:15]
        drawing.labels.append(Label(x + size, y, text, "start"))
    if is_beside:
        return plot._replace(right=plot.right - 10 * size)
    if is_stacked:
        return plot._replace(bottom=plot.bottom - (1 + 1.4 * series) * size)
    return plot._replace(top=plot.top + 2.5 * size) if is_above else plot._replace(bottom=plot.bottom - 2.5 * size)


def add_axes(writer: Writer, drawing: Drawing, plot: Plot, count: int) -> Plot:
    """Ticks and grid lines, with `count` categories along the bottom. Gives the room within."""
    size, is_slanted, has_titles = drawing.size, writer.happens(0.15), writer.happens(0.4)
    left = plot.left + (5.5 if has_titles else 4) * size
    bottom = plot.bottom - (5 if is_slanted else 3) * size - has_titles * 1.5 * size
    top, right, step = plot.top + size, plot.right - size, writer.one_of(0.2, 1, 5, 10, 20, 50, 500, 2000)
    ticks, unit = writer.randint(3, max(3, min(10, int((bottom - top) / size / 1.5)))), writer.one_of("", "", "%")
    has_grid, has_ticks, has_walls = writer.happens(0.6), writer.happens(0.85), writer.happens(0.25)
    for tick in range(ticks + 1):
        y = bottom - tick * (bottom - top) / ticks
        drawing.line((left - 2, y), (right if has_grid or tick == 0 else left, y), colour="bbbbbb")
        if has_ticks:
            drawing.labels.append(Label(left - 0.6 * size, y, f"{tick * step:,g}{unit}", "end"))
    if writer.happens(0.5):
        drawing.line((left, top), (left, bottom))
    if writer.happens(0.3):
        drawing.box(left, top, right, bottom, "555555", is_filled=False)
    pitch, first = (right - left) / count, writer.one_of(0, 0, 1, writer.year(), writer.year())
    for number in range(count):
        x = left + (number + 0.5) * pitch
        if has_walls:
            drawing.line((x + pitch / 2, top), (x + pitch / 2, bottom), colour="bbbbbb")
        text = str(first + number) if first else writer.label(1, 2)[: 9 if is_slanted else int(1.7 * pitch / size)]
        if is_slanted:
            drawing.labels.append(Label(x, bottom + size, text, "end", -45))
            continue
        drawing.labels.append(Label(x, bottom + size, text))
        if not first and writer.happens(0.3):
            drawing.labels.append(Label(x, bottom + 2.2 * size, writer.word()[: int(1.7 * pitch / size)]))
    if has_titles:
        drawing.labels.append(Label((left + right) / 2, plot.bottom - size, writer.label(1, 4)))
        drawing.labels.append(Label(plot.left + size, (top + bottom) / 2, writer.label(1, 2), angle=-90))
    return Plot(left, top, right, bottom)


def categories(writer: Writer, drawing: Drawing, plot: Plot) -> int:
    return writer.randint(3, max(3, min(14, int((plot.right - plot.left) / drawing.size / 4))))


def columns(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> None:
    count, is_stacked, has_values = categories(writer, drawing, plot), writer.happens(0.4), writer.happens(0.6)
    left, top, right, bottom = add_axes(writer, drawing, plot, count)
    pitch, value, is_full = (right - left) / count, writer.one_of("{:.0f}", "{:.1f}", "{:.0f}%"), writer.happens(0.5)
    for number in range(count):
        base, shares = bottom, [writer.uniform(0.1, 1) for _ in range(series)]
        for part, share in enumerate(shares):
            width = 0.64 * pitch / (1 if is_stacked else series)
            x = left + (number + 0.18) * pitch + (0 if is_stacked else part * width)
            height = (bottom - top) * share / ((sum(shares) if is_full else series) if is_stacked else 1.1)
            drawing.box(x, base - height, x + width, base, COLOURS[part])
            if has_values and width > 1.2 * drawing.size:
                y = base - height / 2 if is_stacked else base - height - 0.8 * drawing.size
                drawing.labels.append(Label(x + width / 2, y, value.format(60 * share)))
            base -= height if is_stacked else 0


def bars(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> None:
    size, has_values = drawing.size, writer.happens(0.7)
    left = plot.left + writer.uniform(0.2, 0.45) * (plot.right - plot.left)
    right, bottom = plot.right - 3 * size, plot.bottom - 2 * size
    count = writer.randint(3, max(3, min(14, int((bottom - plot.top) / size / 1.6))))
    pitch = (bottom - plot.top) / count
    for number in range(count):
        y, x = plot.top + (number + 0.5) * pitch, left
        drawing.labels.append(Label(left - size, y, writer.label(1, 6)[: int(1.7 * (left - plot.left) / size)], "end"))
        for part in range(series):
            length = writer.uniform(0.1, 1) * (right - left) / series
            drawing.box(x, y - 0.3 * pitch, x + length, y + 0.3 * pitch, COLOURS[part])
            if has_values:
                middle = x + length / 2 if series > 1 else x + length + 1.5 * size
                drawing.labels.append(Label(middle, y, f"{length / 3:.0f}%"))
            x += length
    has_grid, ticks = writer.happens(0.5), 6 if writer.happens(0.7) else 0
    for tick in range(ticks):
        x = left + tick * (right - left) / 5
        drawing.line((x, plot.top if has_grid or tick == 0 else bottom - 2), (x, bottom), colour="bbbbbb")
        drawing.labels.append(Label(x, bottom + size, str(20 * tick)))


def curves(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> None:
    count = categories(writer, drawing, plot)
    left, top, right, bottom = add_axes(writer, drawing, plot, count)
    is_scattered, has_values = writer.happens(0.25), writer.happens(0.25)
    for part in range(series):
        y, points = writer.uniform(top, bottom), []
        for number in range(count):
            y = min(bottom, max(top, y + writer.gauss(0, (bottom - top) / 7)))
            points.append((left + (number + 0.5) * (right - left) / count, y))
        if not is_scattered:
            drawing.line(*points, colour=COLOURS[part])
        for x, y in points:
            if is_scattered:
                drawing.oval(x + writer.uniform(-9, 9), y, 2, 2, COLOURS[part])
            if has_values:
                text = writer.name(1, 2) if is_scattered else f"{(bottom - y) / 2:.1f}"
                drawing.labels.append(Label(x, y - drawing.size, text))


def pie(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> None:
    x, y = (plot.left + plot.right) / 2, (plot.top + plot.bottom) / 2
    radius = max(15, min(plot.right - x - 6 * drawing.size, plot.bottom - y - 2 * drawing.size))
    cuts, is_named = sorted(writer.uniform(0, math.tau) for _ in range(series + 2)), writer.happens(0.6)
    for number, (start, end) in enumerate(zip(cuts, [*cuts[1:], cuts[0] + math.tau], strict=True)):
        turns = [start + (end - start) * step / 8 for step in range(9)]
        rim = [(x + radius * math.cos(turn), y + radius * math.sin(turn)) for turn in turns]
        drawing.strokes.append(Stroke([(x, y), *rim, (x, y)], COLOURS[number], is_filled=True))
        reach, share = radius + drawing.size if is_named else 0.7 * radius, f"{(end - start) * 16:.0f}%"
        across, down = reach * math.cos(turns[4]), reach * math.sin(turns[4])
        text = f"{writer.label(1, 1)} {share}" if is_named else share
        anchor = "middle" if not is_named else "start" if across > 0 else "end"
        drawing.labels.append(Label(x + across, y + down, text, anchor))


def diagram(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> None:
    size = drawing.size
    has_titles = writer.happens(0.3)
    across = writer.randint(1, max(2, min(5, int((plot.right - plot.left) / size / 8))))
    down = writer.randint(1 if across > 1 else 2, max(2, min(5, int((plot.bottom - plot.top) / size / 5))))
    width, height = (plot.right - plot.left) / across, (plot.bottom - plot.top) / down
    is_round, is_filled, before = writer.happens(0.35), writer.happens(0.6), None
    for place in range(across * down):
        if place > 1 and writer.happens(0.25):
            continue
        x, y = plot.left + (place % across + 0.5) * width, plot.top + (place // across + 0.5) * height
        half_width, half_height = 0.38 * width, min(0.35 * height, 3 * size)
        colour = writer.one_of("c9d6ea", "f6d8b8") if is_filled else "333333"
        if is_round:
            drawing.oval(x, y, half_width, half_height, colour, is_filled)
        else:
            drawing.box(x - half_width, y - half_height, x + half_width, y + half_height, colour, is_filled)
        lines = writer.randint(1, max(1, min(3, int(half_height / size * 1.4))))
        for line in range(lines):
            text = (writer.words if line else writer.label)(1, 3)[: int(3.4 * half_width / size)]
            is_title = has_titles and line == 0 and len(text) < 2.4 * half_width / size
            drawing.labels.append(Label(x, y + 1.3 * size * (line - (lines - 1) / 2), text, is_title=is_title))
        if before:
            tip = (x - half_width, y) if before[1] == y else (x, y - half_height)
            start = (before[0] + half_width, y) if before[1] == y else (before[0], before[1] + half_height)
            drawing.line(start, tip)
            head = [tip, (tip[0] - 5, tip[1] - 3), (tip[0] - 5, tip[1] + 3), tip]
            drawing.strokes.append(Stroke(head, "333333", is_filled=True))
        before = (x, y)


def sketch(writer: Writer, drawing: Drawing, plot: Plot, series: int) -> None:
    """A map or an illustration."""
    for _ in range(writer.randint(4, 16)):
        reach = writer.uniform(0.1, 0.35) * min(plot.right - plot.left, plot.bottom - plot.top)
        x, y = (
            writer.uniform(plot.left + reach, plot.right - reach),
            writer.uniform(plot.top + reach, plot.bottom - reach),
        )
        count = writer.randint(4, 16)
        spokes = [(reach * writer.uniform(0.5, 1), step * math.tau / count) for step in range(count)]
        points = [(x + length * math.cos(turn), y + length * math.sin(turn)) for length, turn in spokes]
        drawing.strokes.append(Stroke([*points, points[0]], writer.choice(COLOURS), writer.happens(0.6)))
        if series > 1 and writer.happens(0.6):
            drawing.labels.append(Label(x, y, writer.one_of(writer.label(1, 2), writer.choice("ABxy12"))))


def make_drawing(writer: Writer, width: float, size: float) -> Drawing:
    """A drawing that is `width` points wide, for a page whose type has this size."""
    height = min(writer.one_of(240, 300, 420), max(95, width * writer.uniform(0.3, 0.85)))
    drawing = Drawing(width, height, min(size * writer.uniform(0.5, 1.2), width / 22))
    plot, series = Plot(4, 4, width - 4, height - 4), writer.randint(1, 4)
    if writer.happens(0.3):
        drawing.box(1, 1, width - 1, height - 1, *writer.one_of(("999999", False), ("999999", False), ("eef2f7", True)))
    if writer.happens(0.25):
        title = writer.name(2, 7)[: int(1.3 * width / drawing.size)]
        drawing.labels.append(Label(width / 2, 4 + drawing.size, title, is_title=True))
        plot = plot._replace(top=plot.top + 2.5 * drawing.size)
    draw = writer.one_of(columns, columns, columns, bars, bars, curves, curves, pie, diagram, diagram, sketch)
    if draw not in (diagram, sketch) and series > 1 and writer.happens(0.85):
        plot = add_legend(writer, drawing, plot, series)
    draw(writer, drawing, plot, series)
    return drawing
