"""Which exports a run is asked for, checked before any work."""

from dataclasses import dataclass, field
from pathlib import Path

from sail_pdf.core.errors import UsageError
from sail_pdf.core.options import Location
from sail_pdf.core.storage import absolute, is_url


@dataclass(frozen=True)
class ExportOptions:
    folders: dict[str, Path] = field(default_factory=dict)  # by kind: text, markdown or tables
    figures: bool = False


def local_folder(flag: str, folder: Location | None) -> Path | None:
    if folder is None:
        return None
    if not str(folder) or is_url(str(folder)):
        raise UsageError(f"--{flag} must be a local folder")
    return Path(absolute(folder))


def export_options(
    table: str,
    truth: Path | None,
    *,
    text: Location | None = None,
    markdown: Location | None = None,
    tables: Location | None = None,
    figures: bool = False,
) -> ExportOptions:
    """Check the flags of these names against each other, the pages table's URL and the folder of --truth."""
    given = {"text": text, "markdown": markdown, "tables": tables}
    folders = {kind: path for kind, folder in given.items() if (path := local_folder(kind, folder))}
    if figures and markdown is None:
        raise UsageError("--figures needs --markdown, since the pictures go beside the Markdown")
    if truth and folders.get("text") == truth:
        raise UsageError("--text would overwrite the transcriptions in --truth")
    for kind, folder in folders.items():
        if folder.is_relative_to(table):
            raise UsageError(f"--{kind} must lie outside --out, which holds nothing but the table")
        if folder.is_file():
            raise UsageError(f"--{kind} must be a folder, and {folder} is a file")
    return ExportOptions(folders, figures)
