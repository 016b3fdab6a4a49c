"""Other BLAS kernels and SIMD instructions stand in for other processors."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from projects import Project, assert_same_tables
from samples import ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86 kernels")

OLD = {"OPENBLAS_CORETYPE": "Sandybridge", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
NEW = {"OPENBLAS_CORETYPE": "Haswell"}
FITS = """
import sys
import numpy as np
from samples import concrete
from betonflow import BlendRegressor, ResidualFusionRegressor
from betonflow.models.baselines import BaselineRegressor

rows, new = concrete().take(np.arange(0, 1030, int(sys.argv[2]))), concrete().X[1::20]
network = BaselineRegressor("mlp", grid={"hidden_layer_sizes": [10]}, random_state=0)
blend = BlendRegressor(rows.schema.roles, effort="quick", random_state=0)
blend.fit(rows.X, rows.y, sources=rows.groups % 6)
fitted = [m.fit(rows.X, rows.y) for m in (ResidualFusionRegressor(random_state=2025), network)]
noise = np.random.default_rng(0).random((len(new), 500))
np.save(sys.argv[1], [(noise @ noise.T)[0], *(m.predict(new) for m in (*fitted, blend))])
"""


@pytest.mark.parametrize("every", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_the_fusion_at_full_budget_the_network_and_the_blend_agree(tmp_path, every):
    found = []
    for name, processor in (("old.npy", OLD), ("new.npy", NEW)):
        command = [sys.executable, "-c", FITS, tmp_path / name, str(every)]
        subprocess.run(command, cwd=ROOT / "tests", env=os.environ | processor, check=True)
        found.append(np.load(tmp_path / name))
    if np.array_equal(found[0][0], found[1][0]):
        pytest.skip("this BLAS has one kernel")
    assert found[0] == pytest.approx(found[1], abs=1e-6)


@pytest.mark.slow
def test_every_table_of_a_small_study_agrees(tmp_path):
    old, new = (Project.on_concrete(tmp_path / name, {"explain": ["blend"]}) for name in "ab")
    old.environment, new.environment = OLD, NEW
    old.run("tables")
    new.run("tables")
    assert_same_tables(old, new, within=1e-6)
