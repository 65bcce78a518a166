"""All that Popout asks of ``huggingface_hub``."""

from __future__ import annotations

import os
from pathlib import Path
from types import ModuleType

from popout.errors import require
from popout.inference.catalogue import FILE, Backbone


def _constants() -> ModuleType:
    """The client's settings, with its telemetry off."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    require("huggingface_hub", "large")
    return require("huggingface_hub.constants", "large")


def own_folder() -> Path:
    """Popout's place in the client's home, which ``HF_HOME`` moves."""
    return Path(_constants().HF_ASSETS_CACHE, "popout")


def shared_copy(backbone: Backbone) -> Path:
    """Where another program that uses the client would have put the same file."""
    repository = "--".join(["models", *backbone.repository.split("/")])
    return Path(_constants().HF_HUB_CACHE, repository, "snapshots", backbone.revision, FILE)


def download(backbone: Backbone, scratch: Path) -> Path:
    """Download into an empty folder, with a progress bar in a terminal. Nothing is checked."""
    vars(_constants())["HF_HUB_DISABLE_TELEMETRY"] = True  # If it was imported before us.
    import huggingface_hub as client

    def attempt(revision: str) -> Path:
        # Without a network this fails at once and says why; the download would retry for long.
        client.get_hf_file_metadata(client.hf_hub_url(backbone.repository, FILE, revision=revision))
        found = client.hf_hub_download(
            backbone.repository, FILE, revision=revision, cache_dir=scratch
        )
        return Path(found).resolve()

    try:
        return attempt(backbone.revision)
    except client.errors.HfHubHTTPError as error:
        if error.response.status_code not in (403, 404):
            raise
    return attempt("main")  # Some mirrors hold nothing else. The digest pins the file anyway.
