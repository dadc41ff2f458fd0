"""Score Markdown against known tables, headings and text, and blocks against known figures and formulas."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from html.parser import HTMLParser
from itertools import count, pairwise, product
from pathlib import Path
from statistics import fmean, harmonic_mean

import pyarrow.dataset
from markdown_it import MarkdownIt
from rapidfuzz.distance import Indel


def tokens(text):
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", re.sub("[-\xad]\n", "", text)).casefold())


class Document(HTMLParser):
    """A cell is its first and last row, its first and last column, and its text."""

    def __init__(self, markdown):
        super().__init__()
        self.tables, self.headings, self.text, self.inside = [], [], "", None
        self.feed(MarkdownIt().enable("table").render(markdown))

    def handle_starttag(self, tag, attributes):
        if tag in ("br", "td", "th"):
            self.handle_data(" ")
        if tag == "table":
            self.tables.append([])
            self.row, self.filled = -1, set()
        elif tag == "tr":
            self.row += 1
        elif tag in ("td", "th"):
            height, width = (int(dict(attributes).get(name, 1)) for name in ("rowspan", "colspan"))
            column = next(column for column in count() if (self.row, column) not in self.filled)
            self.filled.update(product(range(self.row, self.row + height), range(column, column + width)))
            self.inside = [self.row, self.row + height - 1, column, column + width - 1, ""]
            self.tables[-1].append(self.inside)
        elif re.fullmatch("h[1-6]", tag):
            self.inside = [""]
            self.headings.append(self.inside)

    def handle_endtag(self, tag):
        self.inside = None if re.fullmatch("t[dh]|h[1-6]", tag) else self.inside

    def handle_data(self, data):
        self.text += data
        if self.inside:
            self.inside[-1] += data


def adjacencies(tables):
    """The measure of the ICDAR 2013 table competition: which filled cell follows which, across and down."""
    found = Counter()
    for cells in tables:
        keys = ["".join(tokens(text)) for *_, text in cells]
        lanes = defaultdict(list)
        for number, (top, bottom, left, right, _) in enumerate(cells):
            if keys[number]:
                for row in range(top, bottom + 1):
                    lanes["across", row].append((left, number))
                for column in range(left, right + 1):
                    lanes["down", column].append((top, number))
        pairs = {(way, a, b) for (way, _), stops in lanes.items() for (_, a), (_, b) in pairwise(sorted(stops))}
        found.update((way, keys[a], keys[b]) for way, a, b in pairs)
    return found


def precision_and_recall(found, wanted):
    shared = (found & wanted).total()
    return shared / (found.total() or 1), shared / (wanted.total() or 1)


def matched(found, wanted, is_match):
    """How many of the wanted have a match, where each of the found counts once."""
    unmatched = list(found)
    for one in wanted:
        match = next((other for other in unmatched if is_match(one, other)), None)
        if match is not None:
            unmatched.remove(match)
    return len(found) - len(unmatched)


def heading_f1(found, wanted):
    """Numbers and levels do not count, nor does a wrong letter in seven."""

    def keys(headings):
        return ["".join(tokens(re.sub(r"^\s*(?:[IVX]+\b|[A-Z]\.|\d)[\d. ]*", "", text))) for text in headings]

    right = matched(keys(found), keys(wanted), lambda one, other: Indel.normalized_similarity(one, other) >= 0.85)
    return 2 * right / (len(found) + len(wanted))


def truths_in(folder):
    return {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in sorted(folder.glob("*.json"))}


def scores(markdown_folder, truth_folder):
    """A table in a document that has none counts as a precision of 0."""
    precisions, recalls, headings, order = [], [], [], []
    for name, truth in truths_in(truth_folder).items():
        document = Document((markdown_folder / f"{name}.md").read_text(encoding="utf-8"))
        found, readings = adjacencies(document.tables), truth.get("tables")
        if readings and any(readings):
            precision, recall = max((precision_and_recall(found, adjacencies(tables)) for tables in readings), key=sum)
            precisions.append(precision)
            recalls.append(recall)
        elif readings is not None and found:
            precisions.append(0)
        if "headings" in truth and (document.headings or truth["headings"]):
            headings.append(heading_f1([text for (text,) in document.headings], truth["headings"]))
        if "text" in truth:
            order.append(Indel.normalized_similarity(tokens(document.text), tokens(truth["text"])))
    tables = [harmonic_mean([fmean(precisions), fmean(recalls)])] if recalls else []
    return {
        name: fmean(values)
        for name, values in {"tables": tables, "headings": headings, "order": order}.items()
        if values
    }


def overlap_by_half(one, other):
    """Whether the intersection of two boxes is at least half of their union."""

    def area(left, top, right, bottom):
        return max(0, right - left) * max(0, bottom - top)

    shared = area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return 2 * shared >= area(*one) + area(*other) - shared


def region_scores(pages_folder, truth_folder):
    """The F1 of figures and of formulas, for documents of one page whose truth has `regions`."""
    truths, right, total = truths_in(truth_folder), Counter(), Counter()
    for row in pyarrow.dataset.dataset(pages_folder).to_table(["file", "width", "height", "blocks"]).to_pylist():
        regions = truths[Path(row["file"]).stem].get("regions")
        if regions is None:
            continue
        for kind in ("figure", "formula"):
            wanted = [region["box"] for region in regions if region["kind"] == kind]
            found = [box_of(block, row) for block in row["blocks"] or () if block["kind"] == kind]
            right[kind] += matched(found, wanted, overlap_by_half)
            total[kind] += len(found) + len(wanted)
    return {f"{kind}s": 2 * right[kind] / count for kind, count in total.items() if count}


def box_of(block, row):
    left, top = block["x"] / row["width"], block["y"] / row["height"]
    return left, top, left + block["width"] / row["width"], top + block["height"] / row["height"]
