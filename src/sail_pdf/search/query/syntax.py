"""Read the operators in a query: "a phrase", +must, -not and prefix*."""

from typing import NamedTuple

import regex

MOST_OPERATORS, LONGEST_PHRASE = 20, 300  # characters; what goes beyond is searched as words
QUOTES = '"“”„«»'
# A sign before a figure is the figure's own, as in -40 or +44. A quote that follows a figure stands for inches.
OPERATOR = regex.compile(
    rf"(?<![^\s(])(?P<sign>[-+])?[{QUOTES}](?P<phrase>[^{QUOTES}]{{1,{LONGEST_PHRASE}}})[{QUOTES}](?!\w)"
    rf"|(?<!\S)(?P<sign>[-+])?(?P<word>\w[\w\-/.]{{0,60}}\w)(?P<star>\*)(?![\w*])"
    rf"|(?<!\S)(?P<sign>[-+])(?P<word>\p{{L}}[^\s*]{{0,60}})(?!\S)"
)


class Condition(NamedTuple):
    kind: str  # phrase, prefix or word
    text: str
    sign: str  # a plus, a minus or nothing


class Query(NamedTuple):
    text: str  # what the models read: no operators, and nothing that is ruled out
    words: str  # the same without prefixes, which are no words
    conditions: list[Condition]


def parse(question: str, literal: bool = False) -> Query:
    text, words, conditions, end = "", "", [], 0
    for match in [] if literal else list(OPERATOR.finditer(question))[:MOST_OPERATORS]:
        kind = "phrase" if match["phrase"] else "prefix" if match["star"] else "word"
        condition = Condition(kind, match["phrase"] or match["word"], match["sign"] or "")
        if any(map(str.isalnum, condition.text)):
            conditions.append(condition)
            between, end, own = question[end : match.start()], match.end(), condition.text * (condition.sign != "-")
            text, words = text + between + own, words + between + own * (kind != "prefix")
    return Query(text + question[end:], words + question[end:], conditions)
