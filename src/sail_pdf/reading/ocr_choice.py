"""Choose the function that does the OCR: one of ours, or the user's."""

import importlib
import importlib.util
import inspect
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from sail_pdf import recognition as tuned
from sail_pdf.core.errors import Error, UsageError
from sail_pdf.core.isolation.child import clock
from sail_pdf.core.isolation.limits import STARTING
from sail_pdf.core.isolation.shipping import Modules, loaded_modules
from sail_pdf.recognition.program import check_installed

Render = Callable[[float], np.ndarray]  # the page as RGB, in about so many pixels
ReadPage = Callable[[Render], tuple[list[Any], int]]  # see sail_pdf.recognition.page.read_page


class Reader(NamedTuple):
    name: str  # for the `reader` column
    module: str = ""  # one of ours, with a `read_page`
    pickled: bytes = b""  # or else the user's function
    folder: str = ""  # where the user's own modules lie
    languages: str = ""  # for Tesseract, beside the tuned reader


TUNED = Reader(tuned.NAME, "sail_pdf.recognition.page")
OUR_READERS = {"tuned": TUNED, "plain": Reader("plain 1", "sail_pdf.reading.plain")}
OUR_LANGUAGES = {  # in Latin letters, Chinese and Japanese
    *("afr", "cat", "ces", "cym", "dan", "deu", "eng", "est", "eus", "fin", "fra", "gle", "glg", "hrv", "hun", "ind"),
    *("isl", "ita", "lat", "lav", "lit", "msa", "nld", "nor", "pol", "por", "ron", "slk", "slv", "spa", "sqi", "swa"),
    *("swe", "tur", "chi_sim", "chi_tra", "jpn", "chi_sim_vert", "chi_tra_vert", "jpn_vert"),
}


def choose_reader(choice: str | ReadPage | None) -> tuple[Reader, Modules]:
    """Return the reader, and the user's modules that must travel with it."""
    if choice is None or (isinstance(choice, str) and choice in OUR_READERS):
        return OUR_READERS[choice or "tuned"], {}
    function = choice if callable(choice) else import_function(str(choice))
    module_name = getattr(function, "__module__", None) or ""
    if module_name == TUNED.module:
        return TUNED, {}
    from pyspark import cloudpickle  # a child process starts sooner without it

    try:
        pickled = cloudpickle.dumps(function)
    except Exception as error:
        raise Error(f"the reader cannot be sent to the workers ({error}): let it load its model itself") from None
    name = f"{module_name}:{getattr(function, '__qualname__', type(function).__name__)}"
    folder = import_root(getattr(function, "func", function))
    return Reader(name, pickled=pickled, folder=str(folder)), loaded_modules(folder)


def with_languages(reader: Reader, choice: str | None) -> Reader:
    codes = choice.split("+") if choice is not None else []
    if not all(re.fullmatch(r"[a-z]{3}(_[a-z]+)*|[A-Z][A-Za-z_]+", code) for code in codes):
        raise UsageError(f"--language takes Tesseract's codes, such as rus or ara+eng, not {choice!r}")
    if set(codes) <= OUR_LANGUAGES:
        return reader
    if reader != TUNED:
        raise UsageError("--language goes only with the tuned reader")
    return TUNED._replace(name=f"{TUNED.name}, tesseract {choice}", languages="+".join(codes))


def import_root(function: object) -> Path:
    """Return the folder from which a function's module, and so its neighbours, can be imported."""
    module = inspect.getmodule(function)
    if not module or not getattr(module, "__file__", None):  # a notebook
        return Path.cwd()
    depth = module.__name__.count(".")
    if hasattr(module, "__path__"):  # a package's file lies one folder deeper
        depth += 1
    return Path(module.__file__ or "").absolute().parents[depth]


def import_function(choice: str) -> ReadPage:
    place, _, name = choice.rpartition(":")
    if not place or not name.isidentifier():
        raise UsageError(f"--reader must be tuned, plain, FILE.py:FUNCTION or MODULE:FUNCTION, not {choice!r}")
    try:
        module = import_file(Path(place).expanduser().resolve()) if place.endswith(".py") else import_module(place)
    except Exception as error:
        raise Error(f"cannot load the reader {place}: {type(error).__name__}: {error}") from error
    function = getattr(module, name, None)
    if not callable(function):
        raise Error(f"cannot load the reader: {place} has no function {name}")
    return function


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def import_module(name: str) -> ModuleType:
    with importing_from(Path.cwd()):  # as python -m would
        return importlib.import_module(name)


def import_file(file: Path) -> ModuleType:
    """Import a file anew, under a name that hides no other module even if it is called tesseract.py."""
    name = re.sub(r"\W", "_", file.name)
    spec: Any = importlib.util.spec_from_file_location(name, file)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    with importing_from(file.parent):
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


@cache
def check_worker(reader: Reader) -> None:
    """Say now what a worker lacks, and not at the first scan."""
    if reader.pickled:
        load_reader(reader)
    if reader.languages:
        check_installed(reader.languages)
    if reader.module:
        for module in ("onnx", "onnxruntime", "rapidocr"):
            if not importlib.util.find_spec(module):
                raise ModuleNotFoundError(f"No module named {module!r}")


@cache
def load_reader(reader: Reader) -> ReadPage:
    """Return a reader's function. This runs in a child process."""
    with clock(STARTING):
        if reader.module:
            return importlib.import_module(reader.module).read_page
        sys.path.append(reader.folder)
        return pickle.loads(reader.pickled)
