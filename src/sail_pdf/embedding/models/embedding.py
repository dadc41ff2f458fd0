"""Choose, load and run the embedding model."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from sail_pdf.core.errors import Error
from sail_pdf.core.process import once_per_process

from .files import Files
from .hub import Unreachable

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")  # the first is preferred
MODEL_TOKENS = 512  # all that a BERT-like model can take
MOST_CHARACTERS = 100_000  # far more than any model's tokens hold; the rest is not worth splitting
POOLINGS = {"mean_tokens": "mean", "mean_sqrt_len_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
E5_PROMPTS = {"query": "query: ", "passage": "passage: "}  # that family has them only in its description


class Model(NamedTuple):
    """Says exactly how an index's vectors were made. The defaults are the way of format 1."""

    name: str  # a Hugging Face repository, or a folder's absolute path
    revision: str  # the repository's commit, or the SHA-256 of the folder's weights
    weights: str
    pooling: str = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    tokens: int = MODEL_TOKENS
    lowercase: bool = False

    @property
    def files(self) -> Files:
        return Files(self.name, self.revision)


DEFAULT = Model("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", "onnx/model_quantized.onnx")
DEFAULT_MODEL = f"{DEFAULT.name}@{DEFAULT.revision}"


def pooling_of(files: Files, modules: list[dict[str, str]], has_prefix: bool) -> str:
    kinds = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
    others = kinds.keys() - {"Transformer", "Pooling", "Normalize"}
    if others:
        raise Error(f"the model {files.name} needs a {min(others)} module, which is not supported")
    file = f"{kinds.get('Pooling', '1_Pooling')}/config.json"
    config = files.settings(file)
    if "Pooling" in kinds and not config:
        raise files.lacks(file)
    modes = [key.removeprefix("pooling_mode_") for key, on in config.items() if "pooling_mode_" in key and on]
    modes = [POOLINGS.get(mode, mode) for mode in modes] or [config.get("pooling_mode", "mean")]
    if len(modes) > 1 or modes[0] not in POOLINGS.values():
        raise Error(f"the model {files.name} pools by {modes}, and only one of mean, cls and max is supported")
    if has_prefix and modes[0] != "cls" and not config.get("include_prompt", True):
        raise Error(f"the model {files.name} leaves its prompt out of the pooling, which is not supported")
    return modes[0]


def conventions(files: Files) -> dict[str, Any]:
    """What a sentence-transformers model says about its use."""
    usage, limits = files.settings("config_sentence_transformers.json"), files.settings("sentence_bert_config.json")
    prompts = {name: text for name, text in (usage.get("prompts") or {}).items() if text}
    prompts = prompts or (E5_PROMPTS if re.search(r"\be5-(small|base|large)", files.name) else {})
    default = prompts.get(usage.get("default_prompt_name", ""), "")
    return {
        "pooling": pooling_of(files, files.settings("modules.json") or [], bool(prompts)),
        "query_prefix": prompts.get("query", default),
        "passage_prefix": next((prompts[key] for key in ("document", "passage", "corpus") if key in prompts), default),
        "tokens": limits.get("max_seq_length") or MODEL_TOKENS,
        "lowercase": bool(limits.get("do_lower_case")),
    }


def choose_model(choice: str) -> Model:
    """Pin a folder, REPOSITORY or REPOSITORY@REVISION to the weights and the settings that it holds now."""
    try:
        if Path(choice).is_dir():
            files = Files(str(Path(choice).resolve()), None)
        else:
            name, _, revision = choice.partition("@")
            snapshot = Files(name, revision or None).need("tokenizer.json").parent
            files = Files(name, snapshot.name)  # the cache names a snapshot's folder after its commit
        weights = next(filter(files.find, WEIGHTS), None)
        if weights is None:
            raise files.lacks(f"ONNX weights or safetensors (looked for {', '.join(WEIGHTS)})")
        settings = {} if choice == DEFAULT_MODEL else conventions(files)
    except Unreachable as error:
        raise Error(f"{error}, or index with --model FOLDER, where FOLDER holds a copy of the model") from None
    return Model(files.name, files.revision or files.digest(weights), weights, **settings)


def load_tokenizer(model: Model) -> Tokenizer:
    """Load a model's tokenizer alone, once for all the tasks of a process."""
    return once_per_process(f"tokenizer of {model!r}", model.files.tokenizer)


def load_model(model: Model) -> tuple[Tokenizer, "InferenceSession"]:
    """Load a model once for all the tasks of a process."""

    def load() -> tuple[Tokenizer, "InferenceSession"]:
        if model.files.is_folder and model.files.digest(model.weights) != model.revision:
            raise Error(f"the model in {model.name} is no longer the one that made this index")
        try:
            return load_tokenizer(model), model.files.session(model.weights)
        except Error:
            raise
        except Exception as error:  # both libraries raise plain exceptions
            raise Error(f"cannot load {model.name}: {error}") from None

    return once_per_process(repr(model), load)


def embed(text: str, model: Model) -> np.ndarray:
    """Turn a text, with its prefix, into a vector of unit length.

    Each text runs alone: an int8 model takes its scale from the whole batch, which would make a vector depend on its
    neighbours, and on one thread a batch is no faster.
    """
    tokenizer, session = load_model(model)
    text = text[:MOST_CHARACTERS]
    tokens = tokenizer.encode(text.lower() if model.lowercase else text).ids
    if len(tokens) > model.tokens:
        tokens = [*tokens[: model.tokens - 1], tokens[-1]]  # the last one marks the end
    ids = np.array([tokens], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    (vectors,), *_ = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})
    pooled = vectors[0] if model.pooling == "cls" else getattr(vectors, model.pooling)(axis=0)
    return pooled / np.linalg.norm(pooled)


def embed_passage(text: str, model: Model) -> np.ndarray:
    """The vector of a text that is to be found."""
    return embed(model.passage_prefix + text, model)


def embed_question(text: str, model: Model) -> np.ndarray:
    """The vector of a text with which to search."""
    return embed(model.query_prefix + text, model)
