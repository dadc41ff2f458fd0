"""Find the names by which a document calls itself, and the short forms that people use for them."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from sail_pdf.facts.dates import month_numbers

from .terms import UNSPACED, fold, is_stop_word, stem

WORD = re.compile(r"[^\W_]+")
# Not the words of a web or mail address, which are in lower case even if they are names.
PROSE_WORD = re.compile(r"(?<![\w.@/])(?![a-z0-9]++(?:\.[a-z]|@))[^\W_]+")
CAPITALISED = rf"(?![^\W_]*{UNSPACED})\d{{0,2}}\p{{Ll}}?[\p{{Lu}}\p{{Lo}}][\p{{L}}\p{{M}}\p{{N}}]*"
WITHIN_NAME = r"(?: ?[-&+] ?| of | and | |, (?=\p{Lu}\p{L}{1,3}\.))"  # a comma only before an abbreviation
NAME = regex.compile(rf"(?<![^\W_]|['’]){CAPITALISED}(?:{WITHIN_NAME}{CAPITALISED})*|{UNSPACED}{{2,}}", regex.VERSION1)
NAVIGATION = regex.compile(
    r"(?:table of )?contents|continued|(?:see|page|note|item|part|chapter|section)(?: \w{1,4})?", regex.IGNORECASE
)
JOINS = regex.compile(r"[&+]|\band\b", regex.IGNORECASE)

TOP_LINES = 25  # a letterhead, a title or a cover's lines lie among so many
LINE_CHARACTERS = 200  # a table from elsewhere may have a whole paragraph on one line
SHORT_LINE_WORDS = 8
MOST_NAME_WORDS = 6  # a longer run of capitals is a sentence
COMMON_IN_LOWER_CASE = 0.25  # of the pages that have a word; addresses and slips of OCR stay below this
SHORTEST_ORDINARY = 4  # letters
FEWEST_RECURRENCES = 3  # pages
SAMPLED_PAGES, MOST_RECURRING = 20, 12

# What a name counts, by where it is printed. It counts more as more pages have it.
DISPLAYED = 0.65  # on a short line near the top of the first page, in the file's title or in a running head
MENTIONED = 0.3  # elsewhere in the opening
RECURRING = 0.85  # anywhere, and on as many pages as any other name
SHORTEST_CLIPPING, LONGEST_CLIPPING = 3, 6  # letters


class PrintedName(NamedTuple):
    text: str
    words: list[str]  # as they are written, without stop words
    weight: float  # up to 1
    pages: int  # that have it
    is_displayed: bool


class Usage:
    """On how many of a document's pages each word is printed, and on how many in lower case."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = [" ".join(text.split()) for text in texts]
        self.lowered = [f" {' '.join(WORD.findall(text))} ".lower() for text in texts]
        self.in_any_case: Counter[str] = Counter()
        self.as_written: Counter[str] = Counter()
        self.occurrences: Counter[str] = Counter()
        for text in texts:
            printed = PROSE_WORD.findall(text)
            self.occurrences.update(printed)
            words = set(printed)
            self.as_written.update(words)
            self.in_any_case.update(set(map(str.lower, words)))

    def ordinary_words(self) -> Iterator[str]:
        """The words that it writes in lower case, with the most frequent first."""
        words = (word for word, _ in self.occurrences.most_common() if word.islower() and word.isalpha())
        return (word for word in words if len(word) >= SHORTEST_ORDINARY and not is_stop_word(word))

    def is_common(self, word: str) -> bool:
        """Whether the document also uses it as an ordinary word."""
        has_case = word.lower() != word.upper()
        return has_case and self.as_written[word.lower()] > COMMON_IN_LOWER_CASE * self.in_any_case[word.lower()]

    def is_common_phrase(self, words: Sequence[str]) -> bool:
        """Whether the document also uses its first two words as ordinary ones, side by side."""
        if not all(map(self.is_common, words[:2])):
            return False
        phrase = " ".join(words[:2]).lower()
        return len(words) == 1 or any(phrase in text for text in self.texts)

    def is_role(self, word: str) -> bool:
        """Whether it mostly follows an article, as in "the Tenant": many documents call somebody that."""
        pages_with_article = self.pages_with_pair("the", word) if word.istitle() else 0
        return 2 * pages_with_article > self.in_any_case[word.lower()]

    def pages_with(self, words: Sequence[str]) -> int:
        """The pages that have a name: its first word, or its first two if that alone is an ordinary one."""
        if not self.is_common(words[0]):
            return self.in_any_case[words[0].lower()]
        return self.pages_with_pair(*words[:2]) if len(words) > 1 else 0

    def pages_with_pair(self, first: str, second: str) -> int:
        return sum(f" {first} {second} ".lower() in text for text in self.lowered)


def top_lines(text: str) -> list[str]:
    lines = (line[:LINE_CHARACTERS] for line in text.splitlines() if any(map(str.isalnum, line)))
    return list(islice(lines, TOP_LINES))


def is_short(line: str) -> bool:
    return len(line.split()) <= SHORT_LINE_WORDS


def names_on(line: str, may_display: bool, usage: Usage) -> Iterator[PrintedName]:
    """The runs of words with capitals, less those that the document also writes without."""
    for match in NAME.finditer(line):
        written = WORD.findall(match[0])
        words = [word for word in written if word == match[0].upper() or not is_stop_word(word.lower())]
        words = list(filter(fold, words))  # an invisible letter folds to nothing
        if len("".join(words)) < 2 or len(words) > MOST_NAME_WORDS or usage.is_common_phrase(words):
            continue
        if len(words) == 1 and usage.is_role(words[0]):
            continue
        if NAVIGATION.fullmatch(match[0]) or all(fold(word) in month_numbers() for word in words):
            continue
        # Any line begins with a capital, so a name must fill much of it to stand out.
        is_displayed = may_display and 2 * len(written) >= len(line.split())
        yield PrintedName(
            match[0], words, DISPLAYED if is_displayed else MENTIONED, usage.pages_with(words), is_displayed
        )


def recurring_names(usage: Usage) -> Iterator[PrintedName]:
    """The names that most pages have. A cover may give a name only as a logo."""
    if len(usage.texts) < FEWEST_RECURRENCES:
        return iter(())
    step = math.ceil(len(usage.texts) / SAMPLED_PAGES)
    runs = Counter(run for text in usage.texts[::step] for run in dict.fromkeys(NAME.findall(text)))
    names = (name for run, pages in runs.most_common() if pages > 1 for name in names_on(run, False, usage))
    return islice(names, MOST_RECURRING)


def find_names(opening: Sequence[str], displayed: Sequence[str], usage: Usage) -> list[PrintedName]:
    """The names in a document's opening pages and in other texts that it displays, with the weightiest first."""
    lines = [(line, True) for line in [*filter(is_short, top_lines(opening[0])), *displayed]]
    lines += [(text, False) for text in opening]
    found: dict[str, PrintedName] = {}
    for line, may_display in lines:
        for name in names_on(line, may_display, usage):
            key = fold(" ".join(name.words))
            if key not in found or found[key].weight < name.weight:
                found[key] = name
    for name in recurring_names(usage):
        found.setdefault(fold(" ".join(name.words)), name)
    most_pages = max((name.pages for name in found.values()), default=0)
    most_displayed = max((name.pages for name in found.values() if name.is_displayed), default=0)

    def weighed(name: PrintedName) -> PrintedName:
        if name.is_displayed:
            return name._replace(weight=1 - (1 - DISPLAYED) * (1 - name.pages / max(most_displayed, 1)))
        if name.pages >= FEWEST_RECURRENCES:
            return name._replace(weight=MENTIONED + (RECURRING - MENTIONED) * (name.pages / most_pages) ** 0.5)
        return name

    return sorted(map(weighed, found.values()), key=lambda name: (-name.weight, -name.pages))


def closed_up(first: str, second: str) -> str:
    """The term of two words when they are written as one."""
    return stem(fold(first + second))


def short_forms(name: PrintedName) -> set[str]:
    """Its initials, its first syllables and the start of its first word: J&J gives JnJ, and Northern Express NoEx."""
    words = [fold(word) for word in name.words]
    initials = "".join(word[0] for word in words)
    forms = {initials[:count] for count in range(2, len(words) + 1)}
    forms.update(words[0][:count] for count in range(SHORTEST_CLIPPING, min(LONGEST_CLIPPING + 1, len(words[0]) - 1)))
    if len(words) > 1:
        first, second = words[:2]
        forms.update(first[:left] + second[:right] for left in (2, 3) for right in (2, 3))
        if JOINS.search(name.text):
            forms.add(f"{first[0]}n{second[0]}")
    return forms
