"""Write and check the manifests of fitted files. `NAME.manifest.json` lies beside the file or folder `NAME`."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from recalld.errors import StartupError
from recalld.inference.pinned import HubModel

FITTED_FOLDER = Path(__file__).with_name("fitted")


class _Manifest(BaseModel):
    data: list[str]
    script: str
    base_model: str
    features: list[str]
    sha256: dict[str, str]


@dataclass(frozen=True, slots=True)
class FittedFile:
    """What the code expects of a fitted file, or of a folder of them. Its loader and its training script share it."""

    path: Path
    script: str
    """The command that rebuilds it."""
    base_model: HubModel | None
    features: tuple[str, ...]
    """The names of its inputs or outputs. Their order counts."""

    @property
    def manifest_path(self) -> Path:
        """Return where the manifest lies."""
        return self.path.with_name(f"{self.path.stem}.manifest.json")

    def verify(self) -> Path:
        """Return the path if the files, their manifest and the code agree; otherwise raise `StartupError`."""
        try:
            cause = self._mismatch(_Manifest.model_validate_json(self.manifest_path.read_bytes()))
        except OSError as error:
            cause = f"{error.filename} cannot be read ({error.strerror})"
        except ValidationError:
            cause = f"{self.manifest_path.name} is not a valid manifest"
        if cause:
            raise StartupError(
                f"Cannot load {self.path}: {cause}. Reinstall recalld, or rebuild it in a checkout: {self.script}"
            )
        return self.path

    def write_manifest(self, data: Sequence[str]) -> None:
        """Write the manifest of the files as they are now. `data` says what they were fitted on."""
        manifest = _Manifest(
            data=list(data),
            script=self.script,
            base_model=str(self.base_model),
            features=list(self.features),
            sha256=self._hashes(),
        )
        self.manifest_path.write_bytes(json.dumps(manifest.model_dump(), indent=2).encode() + b"\n")

    def _mismatch(self, manifest: _Manifest) -> str | None:
        if manifest.base_model != str(self.base_model):
            return f"it was fitted on {manifest.base_model}, but the code expects {self.base_model}"
        if unshared := sorted(set(manifest.features) ^ set(self.features)):
            return f"its features differ from the code's in {', '.join(unshared)}"
        if tuple(manifest.features) != self.features:
            return "its features are in another order than the code's"
        if changed := sorted({name for name, _ in self._hashes().items() ^ manifest.sha256.items()}):
            return f"the manifest's SHA-256 does not match for {', '.join(changed)} (changed, missing or added)"
        return None

    def _hashes(self) -> dict[str, str]:
        # File managers leave hidden files in the folders that they show.
        files = filter(Path.is_file, sorted(self.path.rglob("[!.]*"))) if self.path.is_dir() else [self.path]
        return {file.relative_to(self.path.parent).as_posix(): sha256(file) for file in files}


def sha256(path: Path) -> str:
    """Return a file's SHA-256 in hexadecimal, reading it in blocks."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
