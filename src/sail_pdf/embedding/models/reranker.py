"""The cross-encoder, which reads a question and a chunk together and says how well the one answers the other."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from sail_pdf.core.errors import Error
from sail_pdf.core.process import once_per_process, usable_cores

from .files import Files

RERANKER = Files("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
MOST_TOKENS = 512
ENGLISH = re.compile(r"\b(?:the|of|and|to|is|are|what|how|when|where|which|who|does|for|with|that|this|my|can|be|by)\b")
# The commonest words of other languages in Latin letters, less those that English has too.
FOREIGN = re.compile(
    r"\b(?:der|das|und|ist|wie|wann|wer|wo|ein|eine|für|ich|nicht|von|zu|dem|welche|sind|le|la|les|des|est|une|du|que"
    r"|qui|quel|quelle|pour|dans|el|los|las|es|una|por|para|cuál|cómo|qué|del|il|di|che|della|het|een|wat|hoe|não|uma"
    r"|qual|och|är|vad|og|hvad|hva|jest|jak|się|nie|bir|nedir)\b"
)
FOREIGN_PIECES = 2.6  # to a word. Even a scientist's English breaks into fewer


class Reranker(NamedTuple):
    tokenizer: Tokenizer
    session: InferenceSession

    def score(self, question: str, text: str) -> float:
        """A logit: above 0 the text likely answers, and at -10 it has nothing to do with the question."""
        pair = self.tokenizer.encode(question, text)
        inputs = {"input_ids": np.array([pair.ids], np.int64), "token_type_ids": np.array([pair.type_ids], np.int64)}
        return self.session.run(None, inputs)[0].item()

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(lambda text: self.score(question, text), texts))

    def understands(self, text: str) -> bool:
        """It knows only English, and misjudges all else."""
        words = re.findall(r"[^\W\d_]+", text := text.lower())
        if 2 * sum(len(word) for word in words if max(word) > "\u024f") > sum(map(len, words)):
            return False
        if lead := len(ENGLISH.findall(text)) - len(FOREIGN.findall(text)):
            return lead > 0
        return len(self.tokenizer.encode(" ".join(words), add_special_tokens=False)) <= FOREIGN_PIECES * len(words)


def load_reranker() -> Reranker:
    def load() -> Reranker:
        if not RERANKER.find("tokenizer.json"):
            raise Error(f"{RERANKER.name} is not cached, and Hugging Face did not deliver it")
        try:
            reranker = Reranker(RERANKER.tokenizer(), RERANKER.session("model.safetensors", gives_score=True))
        except Exception as error:  # the libraries raise plain exceptions
            raise Error(f"cannot load {RERANKER.name}: {error}") from None
        reranker.tokenizer.enable_truncation(MOST_TOKENS)
        return reranker

    return once_per_process(repr(RERANKER), load)
