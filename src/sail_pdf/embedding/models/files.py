"""Find a model's files, in a folder or on Hugging Face, and open them."""

import hashlib
import json
import posixpath
from pathlib import Path
from typing import Any, NamedTuple

import onnxruntime
from tokenizers import Tokenizer, pre_tokenizers

from sail_pdf.core.cache import cache_folder, cached
from sail_pdf.core.errors import Error

from . import bert

LONGEST_WORD = 64  # characters; WordPiece would read a word of over 100 as a single [UNK]


class Files(NamedTuple):
    name: str  # a Hugging Face repository, or a folder's absolute path
    revision: str | None

    @property
    def is_folder(self) -> bool:
        return Path(self.name).is_absolute()

    def find(self, file: str) -> Path | None:
        """One file, on this machine. A cached file of a known commit needs no network."""
        if self.is_folder:
            return Path(self.name, file) if Path(self.name, file).is_file() else None
        from huggingface_hub import errors, hf_hub_download  # slow to import

        try:
            return Path(hf_hub_download(self.name, file, revision=self.revision))
        except errors.EntryNotFoundError:  # there, or without a network, in the cache
            return None
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
            raise Error(f"the model {self.name} is neither a folder nor to be found on Hugging Face") from None
        except Exception:
            raise self.lacks(file) from None

    def lacks(self, what: str) -> Error:
        if self.is_folder:
            return Error(f"the model {self.name} has no {what}")
        return Error(
            f"the model {self.name} is not cached, and Hugging Face did not deliver its {what}: check its name and "
            "run once with a network, or index with --model FOLDER, where FOLDER holds a copy of it"
        )

    def need(self, file: str) -> Path:
        if path := self.find(file):
            return path
        raise self.lacks(file)

    def settings(self, file: str) -> Any:
        try:
            return json.loads(path.read_bytes()) if (path := self.find(file)) else {}
        except ValueError as error:
            raise Error(f"{file} of the model {self.name} is damaged: {error}") from None

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.need("tokenizer.json")))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        steps = [tokenizer.pre_tokenizer, pre_tokenizers.FixedLength(LONGEST_WORD)]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step])
        return tokenizer

    def external_data(self, weights: str, graph: bytes) -> dict[str, bytes]:
        """The files in which an ONNX graph keeps its large tensors."""
        if not weights.endswith(".onnx") or b"location" not in graph:
            return {}
        import onnx  # slow to import

        tensors = onnx.load_from_string(graph).graph.initializer
        names = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
        if any(".." in name or name.startswith("/") for name in names):
            raise Error(f"the model {self.name} keeps weights outside its folder")
        return {
            name: self.need(posixpath.join(posixpath.dirname(weights), name)).read_bytes() for name in sorted(names)
        }

    def digest(self, weights: str) -> str:
        digest = hashlib.sha256(graph := self.need(weights).read_bytes())
        for data in self.external_data(weights, graph).values():
            digest.update(data)
        return digest.hexdigest()

    def session(self, weights: str, gives_score: bool = False) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the callers are the parallelism
        if weights.endswith(".onnx"):
            graph = self.need(weights).read_bytes()
            if data := self.external_data(weights, graph):
                sizes = list(map(len, data.values()))
                options.add_external_initializers_from_files_in_memory(list(data), list(data.values()), sizes)
        else:
            key = hashlib.sha256(repr((self, gives_score)).encode()).hexdigest()[:16]
            graph = cached(
                cache_folder() / f"bert-{bert.VERSION}-{key}.zip",
                lambda: {"graph": bert.graph_of(self.need(weights), self.settings("config.json"), gives_score)},
            )["graph"]
        return onnxruntime.InferenceSession(graph, options)
