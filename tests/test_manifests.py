import ast
import inspect
import json
import re
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest

from recalld.errors import StartupError
from recalld.inference.embedding import DEFAULT_MODEL
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.inference.pinned import HubModel
from recalld.ranking import features, ranker
from recalld.ranking.tuning import tuning_for


@pytest.fixture
def network(tmp_path):
    (tmp_path / "network" / "heads").mkdir(parents=True)
    (tmp_path / "network" / "model.onnx").write_bytes(b"weights")
    (tmp_path / "network" / "heads" / "keep.npy").write_bytes(b"head")
    fitted = FittedFile(tmp_path / "network", "python -m training.network", HubModel("a/b", "1"), ("keep", "drop"))
    fitted.write_manifest(["made-up chats"])
    return fitted


def test_a_folder_that_matches_its_manifest_loads(network):
    (network.path / ".DS_Store").touch()
    manifest = json.loads(network.manifest_path.read_bytes())

    assert network.verify() == network.path
    assert (manifest["data"], manifest["base_model"]) == (["made-up chats"], "a/b@1")
    assert list(manifest["sha256"]) == ["network/heads/keep.npy", "network/model.onnx"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda fitted: (fitted.path / "model.onnx").write_bytes(b"other"), "SHA-256.*model.onnx"),
        (lambda fitted: (fitted.path / "heads" / "keep.npy").unlink(), "SHA-256.*keep.npy"),
        (lambda fitted: (fitted.path / "more.npy").touch(), "SHA-256.*more.npy"),
        (lambda fitted: shutil.rmtree(fitted.path), "network cannot be read"),
        (lambda fitted: fitted.manifest_path.unlink(), "manifest.json cannot be read"),
        (lambda fitted: fitted.manifest_path.write_text("{"), "not a valid manifest"),
        (lambda fitted: fitted.manifest_path.write_text("{}"), "not a valid manifest"),
    ],
)
def test_damage_is_named_with_the_command_that_repairs_it(network, damage, cause):
    damage(network)

    with pytest.raises(StartupError, match=f"{cause}.*python -m training.network"):
        network.verify()


@pytest.mark.parametrize(
    ("expected", "cause"),
    [
        ({"features": ("keep", "skip")}, "drop, skip"),
        ({"features": ("drop", "keep")}, "another order"),
        ({"base_model": HubModel("a/b", "2")}, "a/b@1.*a/b@2"),
    ],
)
def test_code_that_expects_something_else_is_refused(network, expected, cause):
    with pytest.raises(StartupError, match=cause):
        replace(network, **expected).verify()


def test_every_shipped_file_has_a_manifest():
    names = {path.name for path in FITTED_FOLDER.glob("[!.]*")}

    assert all(f"{name.partition('.')[0]}.manifest.json" in names for name in names)
    assert ranker.RANKER_FILE.verify() and tuning_for(DEFAULT_MODEL).heads


def test_the_ranker_declares_the_features_that_the_code_computes():
    source = ast.parse(inspect.getsource(features))
    literals = {str(node.value) for node in ast.walk(source) if isinstance(node, ast.Constant)}
    computed = {literal for literal in literals if re.fullmatch(r"[a-z]+\.\w+", literal)}
    weights = asdict(tuning_for(DEFAULT_MODEL).ranker)

    assert computed == {*ranker.QUICK_FEATURES, *ranker.WORD_FEATURES} == set(weights["full"])
    assert set(weights["quick"]) == set(ranker.QUICK_FEATURES)
    assert set(weights["anything_fits"]) == set(ranker.OUTLOOK_FEATURES)


def test_a_model_that_nothing_was_fitted_for_is_unaided():
    tuning = tuning_for("intfloat/e5-small-v2")

    assert tuning.heads is None and tuning.ranker.anything_fits is None
    assert set(tuning.ranker.anything_fits_unaided) == set(ranker.OUTLOOK_FEATURES) - set(ranker.AIDED_OUTLOOK)


def test_a_feature_without_a_weight_is_an_error():
    with pytest.raises(StartupError, match=r"meaning\.renamed.*training\.ranker"):
        ranker.weigh({"meaning.renamed": np.ones(2, np.float32)}, ranker.fitted_ranker().full)
