"""Read the operators in a query: "a phrase", +must, -not and prefix*."""

from typing import NamedTuple

import regex

MOST_OPERATORS = 20  # what goes beyond is searched as words
LONGEST_PHRASE = 300  # characters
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


class ParsedQuery(NamedTuple):
    text: str  # what the models read: no operators, and nothing that is ruled out
    words: str  # the same without prefixes, which are no words
    conditions: list[Condition]


def parse(question: str, literal: bool = False) -> ParsedQuery:
    """Split a question into its words and its operators. A literal one has no operators."""
    if literal:
        return ParsedQuery(question, question, [])
    text, words, conditions, end = "", "", [], 0
    for match in list(OPERATOR.finditer(question))[:MOST_OPERATORS]:
        kind = "phrase" if match["phrase"] else "prefix" if match["star"] else "word"
        condition = Condition(kind, match["phrase"] or match["word"], match["sign"] or "")
        if not any(map(str.isalnum, condition.text)):
            continue
        conditions.append(condition)
        between, end = question[end : match.start()], match.end()
        wanted = "" if condition.sign == "-" else condition.text
        text += between + wanted
        words += between if kind == "prefix" else between + wanted
    return ParsedQuery(text + question[end:], words + question[end:], conditions)
