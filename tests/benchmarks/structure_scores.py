"""Score Markdown against known tables, headings and text."""

import json
import re
import unicodedata
from collections import Counter
from html.parser import HTMLParser
from itertools import count, groupby, pairwise, product
from statistics import fmean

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
        self.handle_data(" " * (tag in ("br", "td", "th")))
        if tag == "table":
            self.tables.append([])
            self.row, self.filled = -1, set()
        elif tag == "tr":
            self.row += 1
        elif tag in ("td", "th"):
            height, width = (int(dict(attributes).get(name, 1)) for name in ("rowspan", "colspan"))
            column = next(column for column in count() if (self.row, column) not in self.filled)
            self.filled.update(product(range(self.row, self.row + height), range(column, column + width)))
            self.tables[-1].append(cell := [self.row, self.row + height - 1, column, column + width - 1, ""])
            self.inside = cell
        elif re.fullmatch("h[1-6]", tag):
            self.headings.append(heading := [""])
            self.inside = heading

    def handle_endtag(self, tag):
        self.inside = None if re.fullmatch("t[dh]|h[1-6]", tag) else self.inside

    def handle_data(self, data):
        self.text += data
        if self.inside:
            self.inside[-1] += data


def adjacencies(tables):
    """The measure of the ICDAR 2013 table competition: which filled cell follows which, across and down."""
    found = Counter()
    for cells, (lane, place) in product(tables, [(0, 2), (2, 0)]):
        filled = [(*cell[:4], key) for cell in cells if (key := "".join(tokens(cell[4])))]
        stops = sorted((own, cell[place], cell) for cell in filled for own in range(cell[lane], cell[lane + 1] + 1))
        pairs = {(a[2], b[2]) for _, run in groupby(stops, lambda stop: stop[0]) for a, b in pairwise(run)}
        found.update((lane, a[4], b[4]) for a, b in pairs)
    return found


def precision_and_recall(found, wanted):
    shared = (found & wanted).total()
    return shared / (found.total() or 1), shared / (wanted.total() or 1)


def heading_f1(found, wanted):
    """Numbers and levels do not count, nor does a wrong letter in seven."""

    def keys(headings):
        return ["".join(tokens(re.sub(r"^\s*(?:[IVX]+\b|[A-Z]\.|\d)[\d. ]*", "", own))) for own in headings]

    unmatched = keys(found)
    for key in keys(wanted):
        for other in [own for own in unmatched if Indel.normalized_similarity(key, own) >= 0.85][:1]:
            unmatched.remove(other)
    return 2 * (len(found) - len(unmatched)) / (len(found) + len(wanted))


def scores(markdown_folder, truth_folder):
    tables, means = [], {"headings": [], "order": []}
    for file in sorted(truth_folder.glob("*.json")):
        truth = json.loads(file.read_text(encoding="utf-8"))
        document = Document((markdown_folder / f"{file.stem}.md").read_text(encoding="utf-8"))
        if readings := truth.get("tables"):
            found = adjacencies(document.tables)
            tables.append(max((precision_and_recall(found, adjacencies(own)) for own in readings), key=sum))
        if "headings" in truth:
            means["headings"].append(heading_f1([own[0] for own in document.headings], truth["headings"]))
        if "text" in truth:
            means["order"].append(Indel.normalized_similarity(tokens(document.text), tokens(truth["text"])))
    precision, recall = map(fmean, zip(*tables, strict=True))
    return {"tables": 2 * precision * recall / (precision + recall)} | {k: fmean(v) for k, v in means.items() if v}
