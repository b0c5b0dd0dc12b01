"""Every link of every notebook, on every route by which a learner can get one."""

import json
import shutil
from functools import cache
from urllib.parse import unquote

import pytest
import yaml
from bs4 import BeautifulSoup
from support import ROOT

from coursekit import progress
from coursekit.publishing.notebooks.assembly import serialise
from coursekit.publishing.notebooks.start_here import start_here_notebook
from coursekit.publishing.notebooks.student import student_notebook
from coursekit.publishing.notebooks.worked import worked_notebook
from coursekit.publishing.site.launch import downloads
from coursekit.publishing.source.course import read_course
from coursekit.publishing.source.markdown import Link, find_marks
from coursekit.workbook.edition import Edition
from coursekit.workbook.start import start

SITE = "https://owner.github.io/NAME/"


def marks(texts):
    return [mark for found in find_marks(texts, frozenset(["dollarmath"])) for mark in found]


@cache
def marks_of(path):
    cells = json.loads(path.read_bytes())["cells"]
    return marks(["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"])


@cache
def ids_on(page):
    return {tag["id"] for tag in BeautifulSoup(page.read_bytes(), "html.parser").select("[id]")}


def follow(path, site, found=None, alone=False):
    """Return the links into the course, having followed each."""
    found = marks_of(path) if found is None else found
    links = [mark.value for mark in found if isinstance(mark, Link)]
    links = [link for link in links if link.startswith(SITE) or ":/" not in link]
    for link in links:
        file, _, anchor = map(unquote, link.removeprefix(SITE).partition("#"))
        if link.startswith(SITE):
            assert "=" in anchor or anchor in {"", *ids_on(site / file)}, (path, link)
        elif not link.startswith("data:"):
            assert not (alone and file) and "solutions" not in file, (path, link)
            target = (path.parent / file).resolve() if file else path
            titles = [m.value.replace(" ", "-") for m in marks_of(target) if m.kind == "heading"]
            assert not anchor or titles.count(anchor) == 1, (path, link)
    return links


@pytest.fixture(scope="module", params=["", "https://github.com/OWNER/NAME"])
def published(request, tmp_path_factory):
    """The real course with or without an address, and its student notebooks."""
    root = tmp_path_factory.mktemp("published")
    shutil.copytree(ROOT / "book", root / "book")
    shutil.copy(ROOT / "_toc.yml", root)
    # Whatever address a fork has set.
    address = {"repository": {"url": request.param}, "html": {"baseurl": ""}}
    settings = yaml.safe_load((ROOT / "_config.yml").read_bytes()) | address
    (root / "_config.yml").write_text(yaml.safe_dump(settings))
    course = read_course(root)
    notebooks = {
        page.notebook_path: student_notebook(page, course) for page in course.learner_pages
    }
    write(root / "student", notebooks | {"start-here.ipynb": start_here_notebook(course)})
    return course, root / "student"


def write(folder, notebooks):
    for name, notebook in notebooks.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = notebook if isinstance(notebook, bytes) else serialise(notebook).encode()
        (folder / name).write_bytes(content)
    return [folder / name for name in notebooks]


def test_in_the_repositorys_folder_and_in_colab(published, site):
    course, tree = published
    opened_alone = course.notebook_pages if course.settings.address.repository else []
    for path in tree.rglob("*.ipynb"):
        alone = any(path == tree / page.notebook_path for page in opened_alone)
        links = follow(path, site, alone=alone)
        assert not alone or all(link.startswith(SITE) for link in links)


def test_after_start_and_in_binder_only_the_playground_needs_a_network(
    published, site, tmp_path, monkeypatch
):
    start(tmp_path, Edition(published[1]))
    links = [link for path in tmp_path.rglob("*.ipynb") for link in follow(path, site)]
    assert all("playground.html#" in link for link in links if link.startswith(SITE))
    assert "reference/glossary.ipynb" in links and len(links) > 300
    monkeypatch.chdir(tmp_path)
    assert follow(tmp_path / "start-here.ipynb", site, marks([progress()._repr_markdown_()]))


def test_in_a_download(published, site, tmp_path):
    files = {name: data for name, data in downloads(published[0]).items() if ".ipynb" in name}
    links = [link for path in write(tmp_path, files) for link in follow(path, site, alone=True)]
    assert any(link.startswith(SITE) for link in links) == bool(published[0].settings.address.site)


def test_in_a_solution_that_a_download_shows(published, site, tmp_path):
    course = published[0]
    for page in course.notebook_pages:
        [path] = write(tmp_path, {page.notebook_path: student_notebook(page, course)})
        cells = worked_notebook(page, course).cells
        shown = marks([cell.source for cell in cells if cell.cell_type == "markdown"])
        follow(path, site, shown, alone=True)
