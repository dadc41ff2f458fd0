"""Tell what a long question is about from how it asks. This knows only English, like the reranker."""

import re

from sail_pdf.embedding.terms import find_terms, is_stop_word, stem

WORDY = 16  # words; a shorter question may well be about answers or rounding
# The words with which people ask for an answer, say where to look, and say what form it should take.
ASKING_WORDS = """
    answer question response reply solution please kindly help tell give let know want need wonder us assume suppose
    imagine explain describe state calculate compute define round decimal places nearest information details
    shown provided outlined according base rely using utilize drawing conclusions judgments following
    primarily only here off within like something ask useful relevant metric not any
"""
ASKING = frozenset(map(stem, ASKING_WORDS.split()))
SENTENCE_END = re.compile(r"(?<=[?!])\s+|(?<=[a-z)%][.])\s+(?=[A-Z])")


def is_wordy(question: str) -> bool:
    return len(question.split()) >= WORDY and len(SENTENCE_END.split(question)) > 1


def is_statement(question: str) -> bool:
    return question.rstrip().endswith(".") and "?" not in question


def asking_words(question: str) -> frozenset[str]:
    """The terms that say nothing of this question's subject."""
    return ASKING if is_wordy(question) else frozenset()


def telling_words(text: str, idle: frozenset[str]) -> dict[str, str]:
    """Each word once, by its term, without stop words and without these terms."""
    words = {found.term: text[found.start : found.end] for found in find_terms(text)}
    return {term: word for term, word in words.items() if term not in idle and not is_stop_word(word)}


def gist_of(question: str) -> str:
    """A wordy question's main sentence, and after it the telling words that only its other sentences have."""
    if not is_wordy(question):
        return question
    sentences = SENTENCE_END.split(question)
    main = next((sentence for sentence in sentences if sentence.endswith("?")), sentences[0])
    said = ASKING.union(found.term for found in find_terms(main))
    return " ".join([main, *telling_words(question, said).values()])
