"""The first thing that a child process runs. It arrives as text, so it imports nothing of ours at the top."""

import importlib.machinery
import os
import pickle
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any


class ShippedModules:
    """Imports modules from the source that the client sent, before any copy that this machine may have."""

    def __init__(self, modules: dict[str, tuple[str, bytes]]) -> None:
        self.modules = modules

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if name not in self.modules:
            return None
        file = self.modules[name][0]
        spec = importlib.machinery.ModuleSpec(name, self, origin=file or None)  # type: ignore[arg-type]
        spec.has_location = bool(file)
        if not file or file.endswith("__init__.py"):
            spec.submodule_search_locations = [file.removesuffix("__init__.py")] if file else []
        return spec

    def create_module(self, _: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, source = self.modules[module.__name__]
        exec(code_of(module.__name__, file, source), vars(module))


def code_of(name: str, file: str, source: bytes) -> Any:
    """Compiling takes a third of a child's start, so use Python's own cache if this machine has the very file."""
    loader = importlib.machinery.SourceFileLoader(name, file)
    with suppress(OSError):
        if name.startswith("sail_pdf.") and loader.get_data(file) == source:
            return loader.get_code(name)
    return compile(source, file, "exec", dont_inherit=True)


def main() -> None:
    # The pipes get descriptors of their own, so that a reader may print or start programs without harm.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[:], modules = pickle.load(requests)
    for name in modules:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, ShippedModules(modules))
    importlib.import_module("sail_pdf.core.isolation.child").serve(requests, replies)


if __name__ == "__main__":
    main()
