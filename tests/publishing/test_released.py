"""Files as the first release stored them. Never change the ones in tests/released/."""

import shutil

import nbformat
import pytest
from support import ROOT, run

from coursekit.publishing.source.errors import CourseError

RELEASED = ROOT / "tests/released"


def test_a_released_page_builds_and_a_released_notebook_keeps_its_work(course):
    # The page links to others, which a course may leave out.
    shutil.copytree(ROOT / "book", course.root / "book", dirs_exist_ok=True)
    shutil.copy(RELEASED / "kernel-svm.md", course.root / "book/kernels")
    (course.root / "_toc.yml").write_text("format: jb-book\nroot: book/kernels/kernel-svm\n")
    course.build("-W")
    built = (course.html / "book/kernels/kernel-svm.html").read_text("utf-8")
    assert built.count('<details class="solution">') == 11 and 'id="exercise-phi"' in built

    filled_in = course.root / "notebooks/student/kernels/kernel-svm.ipynb"
    filled_in.parent.mkdir(parents=True)
    shutil.copy(RELEASED / "kernel-svm.ipynb", filled_in)
    with pytest.raises(CourseError, match="one class surrounds the other"):
        course.sync()
    assert filled_in.read_bytes() == (RELEASED / "kernel-svm.ipynb").read_bytes()


def test_a_released_student_notebook_gets_the_verdicts_that_it_got(course):
    def verdicts(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        found = [o.get("metadata", {}).get("text/html", {}).get("verdict") for o in outputs]
        return list(filter(None, found))

    path = shutil.copy(RELEASED / "kernel-svm.ipynb", course.root)
    saved = verdicts(nbformat.read(path, 4))
    run("jupyter-execute", "--inplace", path, cwd=course.root)
    assert saved == ["correct"] * 3 + ["unattempted"]
    assert verdicts(nbformat.read(path, 4)) == saved + ["unattempted"] * 5
