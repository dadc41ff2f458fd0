"""Find a model's files, in a folder or on Hugging Face, and open them."""

import hashlib
import json
import posixpath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tokenizers import Tokenizer, pre_tokenizers

from sail_pdf.core.cache import cache_folder, cached
from sail_pdf.core.errors import Error
from sail_pdf.core.runtime import load_onnxruntime

from . import bert
from .hub import fetch

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

LONGEST_WORD = 64  # characters; WordPiece would read a word of over 100 as a single [UNK]


class Files(NamedTuple):
    name: str  # a Hugging Face repository, or a folder's absolute path
    revision: str | None

    @property
    def is_folder(self) -> bool:
        return Path(self.name).is_absolute()

    def find(self, file: str) -> Path | None:
        """One file on this machine, or None if the model has no such file. Any other failure is an error."""
        if not self.is_folder:
            return fetch(self.name, self.revision, file)
        path = Path(self.name, file)
        return path if path.exists() or path.is_symlink() else None  # a broken link is a file that was lost

    def lacks(self, what: str) -> Error:
        advice = "" if self.is_folder else ", or is not on Hugging Face"
        return Error(f"the model {self.name} has no {what}{advice}")

    def need(self, file: str) -> Path:
        path = self.find(file)
        if not path:
            raise self.lacks(file)
        return path

    def settings(self, file: str) -> Any:
        """What a JSON file holds; an empty dict if the model has no such file."""
        path = self.find(file)
        try:
            return json.loads(path.read_bytes()) if path else {}
        except OSError as error:
            raise Error(f"{file} of the model {self.name} cannot be read: {error.strerror}") from None
        except ValueError as error:
            raise Error(f"{file} of the model {self.name} is damaged: {error}") from None

    def tokenizer(self) -> Tokenizer:
        path = self.need("tokenizer.json")
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # the library raises plain exceptions
            raise Error(f"cannot load tokenizer.json of the model {self.name}: {error}") from None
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
        graph = self.need(weights).read_bytes()
        digest = hashlib.sha256(graph)
        for data in self.external_data(weights, graph).values():
            digest.update(data)
        return digest.hexdigest()

    def session(self, weights: str, gives_score: bool = False) -> "InferenceSession":
        onnxruntime = load_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the callers are the parallelism
        if weights.endswith(".onnx"):
            graph = self.need(weights).read_bytes()
            data = self.external_data(weights, graph)
            if data:
                sizes = list(map(len, data.values()))
                options.add_external_initializers_from_files_in_memory(list(data), list(data.values()), sizes)
        else:
            key = hashlib.sha256(repr((self, gives_score)).encode()).hexdigest()[:16]
            graph = cached(
                cache_folder() / f"bert-{bert.VERSION}-{key}.zip",
                lambda: {"graph": bert.graph_of(self.need(weights), self.settings("config.json"), gives_score)},
            )["graph"]
        return onnxruntime.InferenceSession(graph, options)
