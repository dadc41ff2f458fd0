"""The style and the script that the review report and the search page share."""

from importlib.resources import files


def with_viewer(package: str, name: str) -> str:
    """Give the text of a package's .css or .js file, after the viewer's."""
    shared = files(__package__).joinpath("viewer." + name.rpartition(".")[2])
    return "\n".join(file.read_text("utf-8") for file in (shared, files(package).joinpath(name)))
