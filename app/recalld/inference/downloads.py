"""Finds the files of a pinned model in the hub's cache, and downloads those that are missing."""

from collections.abc import Mapping
from pathlib import Path

from huggingface_hub import constants as hub

from recalld.errors import StartupError
from recalld.inference.manifests import sha256
from recalld.inference.pinned import HubModel


def model_file(model: HubModel, name: str, hashes: Mapping[str, str]) -> Path:
    """Return a file of the pinned revision, or the same bytes from another cached revision, or else download it."""
    # The cache is read directly: importing the hub's client costs time and memory, and it would call the hub.
    snapshots = Path(hub.HF_HUB_CACHE, "models--" + model.repository.replace("/", "--"), "snapshots")
    if (pinned := snapshots / model.revision / name).is_file():
        return pinned
    copies = (path for path in snapshots.glob(f"*/{name}") if path.is_file() and sha256(path) == hashes[name])
    return next(copies, None) or _download(model, name)


def _download(model: HubModel, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model.repository, name, revision=model.revision))
    except Exception as error:  # The hub's client raises its HTTP library's errors, which differ by version.
        raise StartupError(
            f"Cannot download {name} of the embedding model {model}: {error} "
            f"The first start needs the hub (or HF_ENDPOINT), or a copy of the model in {hub.HF_HUB_CACHE}."
        ) from error
