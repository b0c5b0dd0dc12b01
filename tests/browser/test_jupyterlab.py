"""Both notebooks in a real JupyterLab, with Jupytext as a maintainer has it."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect
from support import BIN, ROOT
from support.jupyterlab import jupyterlab, wait_for_kernel
from support.small_course import WITH_EXERCISE, SmallCourse, cell


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    course = SmallCourse(tmp_path_factory.mktemp("lab"))
    course.awkward_page(cell("print(open('prices.csv').read())"))
    written = WITH_EXERCISE.split("+++ ")[0].replace("[the exercise](#exercise-sigmoid)", "it")
    exercise = '+++ {"tags": ["exercise"], "id": "a"}\n\n### A\n\n+++ {"tags": ["solution"]}\n\nB\n'
    course.page(written + exercise, "unsorted")
    course.sync()
    with jupyterlab(BIN, course.root, tmp_path_factory.mktemp("home")) as address:
        yield course, address


def opened(chromium, address, path):
    tab = chromium.new_page(viewport={"width": 1100, "height": 1800})
    tab.goto(address(f"lab/tree/{path}") + "&reset")
    wait_for_kernel(tab)
    return tab


@pytest.mark.parametrize("tree", ["student", "solutions"])
def test_awkward_prose_reads_right(lab, chromium, tree):
    tab = opened(chromium, lab[1], f"notebooks/{tree}/part/logistic-regression.ipynb")
    prose = tab.locator(".jp-RenderedMarkdown").first
    expect(prose.locator("td mjx-container")).to_have_count(2, timeout=60_000)
    expect(prose).to_contain_text("It costs $5 a month, or $50 a year")
    expect(prose.locator("mjx-merror")).to_have_count(0)
    expect(prose.locator("p", has_text="say.").locator("mjx-assistive-mml").last).to_have_text(
        "(7)"
    )
    assert not any(raw in prose.inner_text() for raw in ["eqref", "aligned", "newcommand"])
    tab.wait_for_function(
        "[...document.querySelectorAll('.jp-RenderedMarkdown img')]"
        ".filter((image) => image.naturalWidth).length == 3"
    )
    tab.close()


@pytest.mark.parametrize("name", ["part/unsorted", "margins/linear-svm"])
def test_a_solution_notebook_opens_and_saving_it_changes_no_file(lab, chromium, name):
    course, address = lab
    pair = [f"book/{name}.md", f"notebooks/solutions/{name}.ipynb"]
    for age, path in enumerate(pair if (ROOT / pair[0]).exists() else []):
        # As in a slow clone, the notebook is newer than its page.
        (course.root / path).parent.mkdir(exist_ok=True)
        os.utime(shutil.copy(ROOT / path, course.root / path), (10**9 + 60 * age,) * 2)

    def contents():
        # JupyterLab records the version of Python, which differs from machine to machine.
        texts = [(course.root / path).read_text("utf-8") for path in pair]
        return [re.sub(r'"version": "3\.[\d.]+"', "", text) for text in texts]

    before, saved = contents(), (course.root / pair[1]).stat().st_mtime
    tab = opened(chromium, address, pair[1])
    tab.evaluate("jupyterapp.commands.execute('docmanager:save')")
    tab.close()
    assert (course.root / pair[1]).stat().st_mtime > saved and contents() == before
