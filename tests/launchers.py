"""Which packages a launcher can come to import, at the top of a module or inside a function."""

import ast
import re
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions

import grimp

import sail_pdf
from sail_pdf import functions
from support import EXAMPLES, ROOT

LAUNCHERS, TEMPLATES = sorted(EXAMPLES.glob("*/main.py")), sorted(EXAMPLES.glob("*/template.py"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PINS = {pin.partition("==")[0]: pin for pin in PROJECT["project"]["dependencies"]}
PACKAGES = {"sail_pdf": sail_pdf, "pdf": functions}  # whose names are imported when they are first used
LOADED_BY_NAME = {"fsspec": "s3fs"}  # which no import statement shows


def header_of(script):
    block = re.match(r"# /// script\n(.*?)# ///\n", script.read_text(encoding="utf-8"), re.DOTALL)[1]
    return tomllib.loads(re.sub(r"^# ?", "", block, flags=re.MULTILINE))


@cache
def import_graph():
    return grimp.build_graph(
        "sail_pdf", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )


def modules_named_in(file):
    """Modules of ours that a file imports, names in a string, or reaches through a public name of a package."""
    names = set()
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and not node.level:
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            if node.module == "sail_pdf":
                names |= {getattr(getattr(sail_pdf, alias.name, None), "__module__", "") for alias in node.names}
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.add(node.value)
        elif isinstance(node, ast.Attribute) and (package := PACKAGES.get(ast.unparse(node.value))):
            names.add(getattr(getattr(package, node.attr, None), "__module__", ""))
    return {name for name in names & import_graph().modules if name.startswith("sail_pdf.")}


@cache
def imported_by(module):
    if not module.startswith("sail_pdf."):
        return set()
    place = ROOT.joinpath("src", *module.split("."))
    file = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    return import_graph().find_modules_directly_imported_by(module) | modules_named_in(file)


def pins_needed_by(launcher):
    reached, waiting = set(), modules_named_in(launcher)
    while waiting:
        reached.add(module := waiting.pop())
        waiting |= imported_by(module) - reached
    packages = {name for name in reached if not name.startswith("sail_pdf") and name not in sys.stdlib_module_names}
    packages |= {LOADED_BY_NAME[name] for name in packages & LOADED_BY_NAME.keys()}
    distributions = packages_distributions()
    return {PINS[distributions[name][0].lower().replace("_", "-")] for name in packages}
