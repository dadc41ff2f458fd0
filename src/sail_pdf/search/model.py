"""Find, load and run the embedding model."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, pre_tokenizers

from sail_pdf.core.errors import Error
from sail_pdf.core.process import once_per_process

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # in order of preference: int8 is faster
MODEL_TOKENS = 512  # all that a BERT-like model can take; only a question can be longer
LONGEST_WORD = 64  # characters; WordPiece would read a word of over 100 as a single [UNK]


class Model(NamedTuple):
    """Says exactly which model made an index's vectors."""

    name: str  # a Hugging Face repository, or a folder's absolute path
    revision: str  # the repository's commit, or the SHA-256 of the folder's weights
    weights: str


def model_file(name: str, revision: str | None, file: str) -> Path:
    """Find one file of a model on this machine. A cached file of a known commit needs no network."""
    if Path(name).is_absolute():
        return Path(name, file).resolve(strict=True)
    from huggingface_hub import errors, hf_hub_download  # slow to import

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        raise FileNotFoundError(f"it has no {file}") from None
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
        raise Error(f"the model {name} is neither a folder nor to be found on Hugging Face") from None
    except Exception:
        raise Error(
            f"the model {name} is not cached, and Hugging Face did not deliver it: check its name and run once with "
            "a network, or index with --model FOLDER, where FOLDER holds a copy of its tokenizer.json and onnx/"
        ) from None


def choose_model(choice: str) -> Model:
    """Pin a folder, REPOSITORY or REPOSITORY@REVISION to the weights that it holds now."""
    is_folder = Path(choice).is_dir()
    name, _, revision = (str(Path(choice).resolve()), "", "") if is_folder else choice.partition("@")
    for weights in WEIGHTS:
        with suppress(FileNotFoundError):
            file = model_file(name, revision or None, weights)
            commit = file.parents[weights.count("/")].name  # the cache names a snapshot's folder so
            return Model(name, hashlib.sha256(file.read_bytes()).hexdigest() if is_folder else commit, weights)
    raise Error(f"the model {name} has no ONNX weights: looked for {', '.join(WEIGHTS)}")


def load_model(model: Model) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    """Load a model once for all the tasks of a process."""

    def load() -> tuple[Tokenizer, onnxruntime.InferenceSession]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the partitions are the parallelism
        try:
            weights = model_file(model.name, model.revision, model.weights).read_bytes()
            tokenizer = Tokenizer.from_file(str(model_file(model.name, model.revision, "tokenizer.json")))
            session = onnxruntime.InferenceSession(weights, options)
        except Exception as error:  # both libraries raise plain exceptions
            raise Error(f"cannot load {model.name}: {error}") from None
        if Path(model.name).is_absolute() and hashlib.sha256(weights).hexdigest() != model.revision:
            raise Error(f"the model in {model.name} is no longer the one that made this index")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        steps = [tokenizer.pre_tokenizer, pre_tokenizers.FixedLength(LONGEST_WORD)]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step])
        return tokenizer, session

    return once_per_process(repr(model), load)


def embed(text: str, model: Model) -> np.ndarray:
    """Turn a text into a vector of unit length.

    Each text runs alone: an int8 model takes its scale from the whole batch, which would make a vector depend on its
    neighbours, and on one thread a batch is no faster.
    """
    tokenizer, session = load_model(model)
    ids = np.array([tokenizer.encode(text).ids[:MODEL_TOKENS]], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    token_vectors = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0]
    mean = token_vectors[0].mean(axis=0)
    return mean / np.linalg.norm(mean)
