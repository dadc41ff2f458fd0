"""The cross-encoder, which reads a question and a chunk together and says how well the one answers the other."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from sail_pdf.core.errors import Error
from sail_pdf.core.process import once_per_process, usable_cores

from .files import Files

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

RERANKER = Files("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
MOST_TOKENS = 512
ENGLISH = re.compile(r"\b(?:the|of|and|to|is|are|what|how|when|where|which|who|does|for|with|that|this|my|can|be|by)\b")
# The commonest words of other languages in Latin letters, less those that English has too.
FOREIGN = re.compile(
    r"\b(?:der|das|und|ist|wie|wann|wer|wo|ein|eine|für|ich|nicht|von|zu|dem|welche|sind|le|la|les|des|est|une|du|que"
    r"|qui|quel|quelle|pour|dans|el|los|las|es|una|por|para|cuál|cómo|qué|del|il|di|che|della|het|een|wat|hoe|não|uma"
    r"|qual|och|är|vad|og|hvad|hva|jest|jak|się|nie|bir|nedir)\b"
)
LAST_LATIN_LETTER = "\u024f"
FOREIGN_PIECES = 2.6  # to a word. Even a scientist's English breaks into fewer


class Reranker(NamedTuple):
    tokenizer: Tokenizer
    session: "InferenceSession"

    def score(self, question: str, text: str) -> float:
        """A logit: above 0 the text likely answers, and at -10 it has nothing to do with the question."""
        pair = self.tokenizer.encode(question, text)
        inputs = {"input_ids": np.array([pair.ids], np.int64), "token_type_ids": np.array([pair.type_ids], np.int64)}
        return self.session.run(None, inputs)[0].item()

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(lambda text: self.score(question, text), texts))

    def understands(self, text: str) -> bool:
        """Whether a text is English. The model misjudges all else."""
        text = text.lower()
        words = re.findall(r"[^\W\d_]+", text)
        in_other_scripts = sum(len(word) for word in words if max(word) > LAST_LATIN_LETTER)
        if 2 * in_other_scripts > sum(map(len, words)):
            return False
        english, foreign = len(ENGLISH.findall(text)), len(FOREIGN.findall(text))
        if english != foreign:
            return english > foreign
        return len(self.tokenizer.encode(" ".join(words), add_special_tokens=False)) <= FOREIGN_PIECES * len(words)


def load_reranker() -> Reranker:
    """Load the model once in a process. Without it or a network, this fails at once."""

    def load() -> Reranker:
        try:
            reranker = Reranker(RERANKER.tokenizer(), RERANKER.session("model.safetensors", gives_score=True))
        except Error:
            raise
        except Exception as error:  # the libraries raise plain exceptions
            raise Error(f"cannot load {RERANKER.name}: {error}") from None
        reranker.tokenizer.enable_truncation(MOST_TOKENS)
        return reranker

    return once_per_process(repr(RERANKER), load)
