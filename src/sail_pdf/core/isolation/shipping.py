"""Source code that travels with a UDF, so that a worker installs nothing of ours.

The engine unpickles what runs in a UDF itself. A child process instead imports its modules from their text: it needs
no PySpark, and caches, locks and imports inside functions work there as anywhere.
"""

import sys
import sysconfig
from functools import cache
from pathlib import Path

# By name: a module's file on the client, and its source. A package without a file has neither.
Modules = dict[str, tuple[str, bytes]]

DATA_FILES = ["layout/**/*.npz"]  # what a child process needs besides code
DATA_PREFIX = "data:"  # sets them apart from modules


@cache
def own_modules() -> Modules:
    folder, modules = Path(__file__).parents[3], {}
    for file in (*folder.glob("sail_pdf/**/*.py"), *folder.glob("sail_pdf_reader/*.py")):
        name = ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        modules[name] = (str(file), file.read_bytes())
    for pattern in DATA_FILES:
        for file in folder.glob(f"sail_pdf/{pattern}"):
            modules[DATA_PREFIX + file.relative_to(folder / "sail_pdf").as_posix()] = (str(file), file.read_bytes())
    return modules


def package_file(name: str) -> bytes:
    """One of the DATA_FILES, by its path within the package. A child process has it from the client."""
    shipped = getattr(globals().get("__loader__"), "modules", {})
    if DATA_PREFIX + name in shipped:
        _, content = shipped[DATA_PREFIX + name]
        return content
    return (Path(__file__).parents[2] / name).read_bytes()


def loaded_modules(folder: Path) -> Modules:
    """The user's own modules that have been imported from beneath a folder. Installed packages are not among them."""
    installed = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    modules: Modules = {}
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        is_installed = "site-packages" in file.parts or any(map(file.is_relative_to, installed))
        if file.suffix == ".py" and file.is_relative_to(folder) and not is_installed and file.is_file():
            modules[name] = (str(file), file.read_bytes())
    for name in list(modules):
        while name := name.rpartition(".")[0]:
            modules.setdefault(name, ("", b""))
    return {name: module for name, module in modules.items() if name not in ("__main__", "__mp_main__")}
