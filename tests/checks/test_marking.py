import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from coursekit import check
from coursekit.checks import marking
from coursekit.checks.marking import Incorrect
from coursekit.publishing.site.answers import checks_archive


@pytest.mark.parametrize("form", [tuple, list, np.array, pd.Series])
def test_parts_may_come_in_any_sequence(form):
    assert marking.parts(form([3, 4]), "w", "b") == (3, 4)


@pytest.mark.parametrize("result", [3, np.array(3), "wb", {"w": 3, "b": 4}, {3, 4}, (3, 4, 5)])
def test_anything_else_is_told_which_parts_to_return(result):
    with pytest.raises(Incorrect, match="Return two things: w, then b"):
        marking.parts(result, "w", "b")


def test_a_mean_and_a_variance_may_be_the_rows_of_one_array():
    def posterior(K, cross, prior, y, noise):
        weights = np.linalg.solve(K + noise * np.eye(len(K)), cross)
        return np.array([y @ weights, prior - np.sum(weights * cross, axis=0)])

    assert check("gaussian-processes/posterior", posterior).status == "correct"


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_entries_come_in_the_order_asked_and_further_keys_need_permission(form):
    answer = form({"a": 1, "b": 2})
    assert marking.entries(answer, ["b", "a"], "errors") == [2, 1]
    assert marking.entries(answer, ["b"], "errors", others=True) == [2]
    for keys, others in [(["b"], False), (["a", "c"], True)]:
        with pytest.raises(Incorrect, match="errors should be a dictionary with the keys"):
            marking.entries(answer, keys, "errors", others=others)


def test_decimals_admit_rounding_to_that_many_and_no_fewer():
    marking.expect(0.667, 2 / 3, "the share", decimals=3)
    with pytest.raises(Incorrect):
        marking.expect(0.67, 2 / 3, "the share", decimals=3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_answer_is_held_to_the_digits_that_it_shows(dtype):
    def admits(answer):
        atol = marking.room_for_rounding(dtype(answer), "the share", at_most=0.006)
        return marking.close(dtype(answer), 2 / 3, atol)

    assert admits(0.67) and admits(0.667)
    assert not admits(0.7) and not admits(0.668)


def test_mistakes_after_the_one_that_matches_are_not_computed():
    with pytest.raises(Incorrect, match="odd"):
        marking.name_mistake({"even": 2, "odd": lambda: 3, "costly": pytest.fail}, lambda n: n % 2)


def test_call_if_defined_hides_no_fault_of_the_check_itself():
    with pytest.raises(ZeroDivisionError):
        marking.call_if_defined(lambda: 1 / 0)


def test_every_shipped_module_of_checks_loads_with_numpy_alone(tmp_path):
    (archive := tmp_path / "checks.zip").write_bytes(checks_archive())
    code = f"""
import importlib, pkgutil, sys
sys.path.insert(0, {str(archive)!r})
from coursekit.checks import pages
for module in pkgutil.iter_modules(pages.__path__):
    importlib.import_module(f"{{pages.__name__}}.{{module.name}}")
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "coursekit.checks.mathematics" in loaded
    assert not {"sklearn", "scipy", "pandas"} & loaded
