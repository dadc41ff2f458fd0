"""Fetch a model's files from Hugging Face, and tell a file that does not exist from one that could not be had.

A missing settings file means a default. If a fault were taken for that, texts would be embedded in another way.
"""

import hashlib
import re
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from sail_pdf.core.cache import cache_folder
from sail_pdf.core.errors import Error

COMMIT = re.compile("[0-9a-f]{40}")
CONNECT_SECONDS = 1.5  # without a network, a query must not wait for a reranker that it can do without


class Unreachable(Error):
    """The hub gave no answer about a file, so it may well exist."""


def absence_marker(name: str, commit: str, file: str) -> Path:
    """The hub's own cache notes a missing file only if the answer names its commit, which mirrors leave out."""
    return cache_folder() / "absent" / hashlib.sha256(f"{name}@{commit}/{file}".encode()).hexdigest()


def fetch(name: str, revision: str | None, file: str) -> Path | None:
    """A file of a repository on this machine, or None if the hub says, or has said, that there is no such file.

    What is known of a commit needs no network.
    """
    import huggingface_hub as hub  # slow to import

    commit = revision if revision and COMMIT.fullmatch(revision) else None
    cached = None
    try:
        cached = hub.try_to_load_from_cache(name, file, revision=revision)
        if commit and isinstance(cached, str):
            return Path(cached)
        if commit and (cached is not None or absence_marker(name, commit, file).exists()):
            return None
        # Ask once: the download alone would retry for half a minute, and then give one error for every cause.
        timeout: Any = (CONNECT_SECONDS, hub.constants.HF_HUB_ETAG_TIMEOUT)
        hub.get_hf_file_metadata(hub.hf_hub_url(name, file, revision=revision), timeout=timeout)
        return Path(hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # the hub's own errors, and those of its HTTP clients
        fault = fault_of(error, name, file)
        if isinstance(fault, Unreachable) and isinstance(cached, str):
            return Path(cached)  # the branch as it was last seen
        if fault:
            raise fault from None
    if commit:
        with suppress(OSError):  # a home that cannot be written costs only the question again
            marker = absence_marker(name, commit, file)
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
    return None


def fault_of(error: Exception, name: str, file: str) -> Error | None:
    """What to tell the user, or None if the error only says that the repository has no such file."""
    from huggingface_hub import errors

    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    if isinstance(error, errors.GatedRepoError):
        return Error(f"the model {name} is gated: accept its terms on Hugging Face, and give your token in HF_TOKEN")
    if isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError | errors.HFValidationError):
        return Error(f"the model {name} is neither a folder nor to be found on Hugging Face")
    if status == HTTPStatus.NOT_FOUND:
        return None
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return Error(f"Hugging Face refused {file} of the model {name} (HTTP {status}): check its name and HF_TOKEN")
    if status:
        return Unreachable(f"Hugging Face answered HTTP {status} for {file} of the model {name}: try again later")
    if isinstance(error, OSError) and error.filename:
        return Error(f"cannot keep {file} of the model {name} in {error.filename}: {error.strerror}")
    return Unreachable(
        f"{file} of the model {name} is not cached, and Hugging Face cannot be reached: run once with a network"
    )
