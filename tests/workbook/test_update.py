import copy
import json
import re
import sys
from collections import Counter

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, run
from support.page_run import execute, without_a_screen
from support.small_course import WITH_EXERCISE, cell, edit
from support.workbook import (
    FILLED_IN,
    MINE,
    code,
    find,
    note,
    released,
    save,
    snapshot,
    sources,
    updated,
)

from coursekit.publishing.source.cells import Cell
from coursekit.workbook.edition import Edition
from coursekit.workbook.merging import merge
from coursekit.workbook.notebook_files import load
from coursekit.workbook.reading import exercises_of, read
from coursekit.workbook.start import start

EDITION = Edition()
ORIGINALS = {original.path: original for original in EDITION.originals}
PATH = "kernels/kernel-svm.ipynb"


def merged(notebook, path=PATH):
    return merge(notebook, ORIGINALS[path], ORIGINALS[path].for_folder())[0]


def text(notebook):
    return [cell["source"] for cell in notebook["cells"]]


@pytest.fixture(scope="module")
def released_folder(tmp_path_factory):
    """A folder of the first release with every answer filled in, after an update."""
    folder = tmp_path_factory.mktemp("released")
    saved = {
        path: save(folder / path, released(path)).read_bytes() for path in FILLED_IN.namelist()
    }
    updated(folder)
    return folder, saved


@pytest.mark.parametrize("path", FILLED_IN.namelist())
def test_released_work_is_all_kept_and_still_correct_in_the_present_lesson(
    path, released_folder, tmp_path
):
    old, (folder, saved) = released(path), released_folder
    nbformat.validate(nbformat.read(folder / path, 4))
    assert [file.read_bytes() for file in folder.glob(f"previous-versions/*/{path}")] == [
        saved[path]
    ]

    now = sources(folder / path)
    assert [s for s in now if MINE in s] == [s for s in text(old) if MINE in s]
    fresh = read(ORIGINALS[path].for_folder(), ORIGINALS[path])
    # An exercise may have been added since.
    done = set(re.findall(r'(?:check\("[\w-]+/|answer to )([\w-]+)', "\n".join(text(old))))
    untouched = [p.source for p in fresh if p.role != "answer" or p.exercise not in done]
    assert [s for s in now if MINE not in s] == untouched

    names, verdicts = {"display": lambda *shown: None}, []
    with without_a_screen(tmp_path):
        for n, each in enumerate(load(folder / path)["cells"]):
            if each["source"].startswith("check("):
                verdicts.append(eval(each["source"], names).status)
            elif each["cell_type"] == "code":
                execute(Cell(True, each["source"], {}, path, n), names)
    checked = [exercise for exercise in exercises_of(ORIGINALS[path]) if exercise.asks]
    assert verdicts == ["correct" if exercise.id in done else "unattempted" for exercise in checked]


def test_a_notebook_that_jupyterlab_saved_keeps_its_outputs(tmp_path):
    old = load(ROOT / "tests/released/kernel-svm.ipynb")
    save(tmp_path / PATH, old)
    assert "Kept 4 answers" in updated(tmp_path)

    def outputs(notebook):
        return [cell["outputs"] for cell in notebook["cells"] if cell.get("outputs")]

    assert outputs(load(tmp_path / PATH)) == outputs(old) != []


@settings(derandomize=True, max_examples=100, deadline=None, database=None, phases=["generate"])
@given(st.sampled_from(FILLED_IN.namelist()), st.randoms(use_true_random=True), st.booleans())
def test_no_work_is_lost_and_no_old_text_kept_whatever_was_done_to_the_cells(path, random, new):
    notebook = copy.deepcopy(merged(released(path), path)) if new else released(path)
    cells, split = notebook["cells"], []
    for step in range(random.randint(1, 10)):
        n, place = random.randrange(len(cells)), random.randrange(len(cells))
        act = random.choice(["move", "double", "delete", "add", "edit", "split", "forget ids"])
        if any(cells[n] is piece for piece in split):
            continue
        if act == "move":
            cells.insert(place, cells.pop(n))
        elif act == "double":
            cells.insert(place, dict(cells[n]))
        elif act == "delete":
            del cells[n]
        elif act == "add":
            cells.insert(n, random.choice([note, code])(f"# {MINE}cell {step}"))
        elif act == "edit":
            cells[n]["source"] += f"\n# {MINE}remark {step}"
        elif act == "split" and MINE not in (source := cells[n]["source"]) and not split:
            at = random.randrange(1, len(source))
            split = [cells[n] | {"source": piece.strip()} for piece in (source[:at], source[at:])]
            cells[n : n + 1] = split
        elif act == "forget ids":
            for each in cells:
                each.pop("id", None)

    result = merged(notebook, path)
    nbformat.validate(nbformat.from_dict(result))
    own = Counter(source for source in text(notebook) if MINE in source)
    assert Counter(source for source in text(result) if MINE in source) == own
    others = Counter(source for source in text(result) if source and MINE not in source)
    assert others <= Counter(text(ORIGINALS[path].for_folder()))
    assert text(merged(result, path)) == text(result)


def test_a_moved_answer_returns_to_its_exercise_with_the_helper_that_it_needs():
    notebook = released(PATH)
    del notebook["cells"][find(notebook, "def phi(")]
    notebook["cells"] += [
        code("ROOT_2 = 2**0.5"),
        code("unrelated = 1"),
        code("def phi(X):\n    return ROOT_2 * X"),
    ]
    result = merged(notebook)
    check = find(result, 'check("kernel-svm/phi"')
    assert find(result, "ROOT_2 =") + 1 == find(result, "def phi(") == check - 1
    assert "unrelated = 1" in text(result)[-2:]


def test_an_answer_in_a_new_cell_still_follows_the_untouched_starter():
    notebook = copy.deepcopy(ORIGINALS[PATH].for_folder())
    notebook["cells"].insert(find(notebook, "def phi(") + 1, code("def phi(X): return X"))
    assert text(merged(notebook)) == text(notebook)


@pytest.fixture
def editions(course, tmp_path):
    """A learner's folder from a small course, and a function that revises the course."""
    course.beside("prices.csv", "1\n")
    page = course.page(WITH_EXERCISE + cell("rate = 5  # per year\nopen('prices.csv').read()"))
    course.sync()
    start(tmp_path / "work", Edition(course.root / "notebooks/student"))

    def revise(*replacements):
        for old, new in replacements:
            edit(page, old, new)
        course.sync()
        return updated(tmp_path / "work", Edition(course.root / "notebooks/student"))

    return tmp_path / "work/part/logistic-regression.ipynb", revise


def test_prose_starters_and_data_are_renewed_and_an_edited_cell_is_kept(editions, course):
    path, revise = editions
    edit(path, "rate = 5", "rate = 7")
    assert revise() == "Everything is up to date."
    course.beside("prices.csv", "2\n")
    said = revise(("Public", "Revised"), ("sigmoid(z):", "sigmoid(z, /):"), ("year", "month"))
    assert "renewed 2 lesson cells, 1 starter" in said and "You had edited 'rate = 7" in said
    now = "\n".join(sources(path))
    assert "Public" not in now and now.count("def sigmoid") == now.count("(z, /)") == 1
    assert 0 < now.index("rate = 5  # per month") < now.index("rate = 7  # per year")
    assert (path.parent / "prices.csv").read_text() == "2\n"

    (path.parent / "prices.csv").write_text("mine")
    course.beside("prices.csv", "3\n")
    assert "prices.csv: yours is kept" in revise()
    assert (path.parent / "prices.csv").read_text() == "mine"


def test_work_on_an_exercise_that_has_gone_is_kept_at_the_end_and_reported(editions):
    path, revise = editions
    edit(path, '"    ..."', '"    return 42"')
    exercise = WITH_EXERCISE[WITH_EXERCISE.index("+++ ") : WITH_EXERCISE.rindex("+++ ")]
    said = revise((exercise, ""), ("[the exercise](#exercise-sigmoid)", "it"))
    assert "exercises that have gone" in said
    notebook = load(path)
    places = [find(notebook, s) for s in ["rate", "no longer has", "The sigmoid", "return 42"]]
    assert places == sorted(places)


def test_a_renamed_lesson_is_updated_and_other_notebooks_are_left_alone(tmp_path):
    save(tmp_path / "my svm.ipynb", released(PATH))
    save(tmp_path / "notes.ipynb", released(PATH) | {"cells": released(PATH)["cells"][:2]})
    solutions = save(tmp_path / "a.ipynb", load(ROOT / "notebooks/solutions" / PATH))
    before = snapshot(tmp_path)
    updated(tmp_path)
    assert "(kernels/c-and-gamma.ipynb)" in sources(tmp_path / "my svm.ipynb")[-1]
    assert all(path.read_bytes() == before[path] for path in [tmp_path / "notes.ipynb", solutions])


def test_an_unreadable_notebook_is_named_and_kept_and_the_rest_are_updated(tmp_path):
    save(tmp_path / PATH, released(PATH))
    (tmp_path / "kernels/c-and-gamma.ipynb").write_text("<<<<<<< mine")
    said = run("coursekit", "update", ".", cwd=tmp_path, succeeds=False)
    assert "c-and-gamma.ipynb is not a readable notebook" in said and f"{PATH}: renewed" in said
    assert (tmp_path / "kernels/c-and-gamma.ipynb").read_text() == "<<<<<<< mine"


@pytest.mark.parametrize("command", ["update", "progress"])
def test_a_folder_without_the_course_is_refused_and_left_empty(command, tmp_path):
    for folder in [".", "missing"]:
        said = run("coursekit", command, folder, cwd=tmp_path, succeeds=False)
        assert "coursekit start" in said and "Traceback" not in said
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("writes", range(1, 5))
def test_killed_in_any_write_it_loses_nothing_and_the_next_run_finishes(writes, tmp_path):
    paths = FILLED_IN.namelist()[:2]
    for path in paths:
        save(tmp_path / path, released(path))
    dying = f"""
import itertools, os
from coursekit.cli import main
count = itertools.count(1)
os.fsync = lambda _: next(count) == {writes} and os._exit(9)
main()"""
    run(sys.executable, "-c", dying, "update", ".", cwd=tmp_path, succeeds=False)
    for path in paths:
        assert json.dumps(load(tmp_path / path)).count(MINE) == str(released(path)).count(MINE)
    updated(tmp_path)
    assert all(sources(tmp_path / path) == text(merged(released(path), path)) for path in paths)
