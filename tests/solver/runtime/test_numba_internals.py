"""Numba beyond its public interface."""

import re
import tomllib

import numba
import numpy as np
import pytest
from packaging.requirements import Requirement

from oddsmith.solver.runtime.jit import numba_internals as internals
from tests.conftest import ROOT

PRIVATE = r"numba\.(core|cpython|np|misc)|llvmlite\.binding|\b_nrt\b|_wrapper\b|make_array|\._cache"


def add_up(numbers):
    return numbers.sum()


def test_three_modules_have_it_all():
    folders = "oddsmith", "solver", "analysis", "reports"
    files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    using = [file.name for file in files if re.search(PRIVATE, file.read_text(encoding="utf-8"))]
    assert sorted(using) == ["lowering.py", "numba_internals.py", "pipelines.py"]


def test_numba_has_an_upper_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    everywhere = [one for one in map(Requirement, project["dependencies"]) if not one.marker]
    (allowed,) = (one.specifier for one in everywhere if one.name == "numba")
    assert numba.__version__ in allowed and "99" not in allowed


def test_cached_code_is_loaded_the_quick_way(tmp_path):
    def fresh():
        with internals.configured("CACHE_DIR", str(tmp_path)):
            return numba.njit(add_up, cache=True)

    signature = (numba.float64[::1],)
    first, second = fresh(), fresh()
    assert not internals.load_quickly(first, signature)
    first.compile(signature)
    assert internals.load_quickly(second, signature)
    second.disable_compile()
    assert second(np.ones(3)) == 3
    assert str(tmp_path) != numba.config.CACHE_DIR


def test_a_kernel_cannot_allocate():
    def ones(count):
        return np.ones(count).sum()

    assert numba.njit(ones)(3) == 3
    with pytest.raises(numba.core.errors.NumbaError, match="Only accept returning of array"):
        numba.njit(ones, **internals.WITHOUT_REFERENCE_COUNTS)(3)
