"""The student notebook: a page without its answers, in markup that any Jupyter can show."""

import posixpath
from collections.abc import Iterator

from nbformat import NotebookNode

from ...student_format import VERSION, WRITE_HERE, fingerprint
from ..source.course import Course
from ..source.page import Exercise, Page, path_in_tree, rewritten
from ..source.quiz import Question
from ..source.timing import Timing
from .assembly import assemble, code, markdown, with_files
from .relinking import Relinker

# A comment, so that Run All spoils nothing. Without a space, so that no indent is left behind.
_OFFER = """\
# Tried it? To see the solution, delete the # on the next line and run this cell.
#import coursekit; coursekit.solution("{id}")"""
_COLAB_INSTALL = """\
# Colab starts without the course's helpers. Anywhere else this cell does nothing.
import importlib.util
import subprocess
import sys

if "google.colab" in sys.modules and not importlib.util.find_spec("coursekit"):
    package = {requirement!r}
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", package], check=True)
    importlib.invalidate_caches()"""
_COLAB_FILES = """

if "google.colab" in sys.modules:
    import pathlib
    import shutil

    import coursekit

    # Nor has it this lesson's files, which came with the helpers.
    lesson = pathlib.Path(coursekit.__file__).parent / "notebooks/student" / {folder!r}
    for file in map(pathlib.Path, {names!r}):
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(lesson / file, file)"""


def student_notebook(page: Page, course: Course, *, is_download: bool = False) -> NotebookNode:
    # Colab opens the repository's own copy of each page that has a link to it.
    in_colab = bool(course.settings.address.repository) and page in course.notebook_pages
    relinker, timing = Relinker(page, course, alone=is_download or in_colab), Timing(page)
    cells: list[NotebookNode] = []
    for block in page.blocks:
        block = rewritten(block, lambda cell: relinker.text(cell, *timing.edits(cell)))
        if isinstance(block, Exercise):
            cells += _exercise_cells(block, page, course)
        elif isinstance(block, Question):
            cells.append(markdown(_question_text(block)))
        else:
            cells.append(code(block.source) if block.is_code else markdown(block.source))
    if in_colab:
        first_code = next((n for n, cell in enumerate(cells) if cell.cell_type == "code"), 0)
        cells.insert(first_code, code(_colab_cell(page, course)))
    if page.is_lesson:
        cells.append(markdown(_way_on(page, course, relinker)))
    notebook = with_files(assemble(cells), course.root, page.learner_files)
    notebook.metadata.coursekit.update(_record(page, course, cells), links=relinker.nearby)
    return notebook


def _way_on(page: Page, course: Course, relinker: Relinker) -> str:
    home = relinker.link("the list of lessons", course.home)
    if later := course.syllabus.after(page):
        return f"**Next lesson:** {relinker.link(later.title, later)}. Or go back to {home}."
    return f"This is the last lesson. Go back to {home}."


def _record(page: Page, course: Course, cells: list[NotebookNode]) -> dict[str, object]:
    """What lets a later edition tell this one's text from the learner's work."""
    record: dict[str, object] = {
        "format": VERSION,
        "cells": " ".join(fingerprint(cell.cell_type, cell.source) for cell in cells),
        "exercises": {exercise.title: exercise.id for exercise in page.exercises},
    }
    for lesson in course.syllabus.lessons:
        if lesson.page is page:
            record |= {"lesson": page.name, "number": lesson.number, "title": page.title}
    return record


def _colab_cell(page: Page, course: Course) -> str:
    source = _COLAB_INSTALL.format(requirement=course.settings.address.requirement)
    folder = posixpath.dirname(page.notebook_path)
    names = [posixpath.relpath(path_in_tree(name), folder or ".") for name in page.learner_files]
    return source + (_COLAB_FILES.format(folder=folder, names=names) if names else "")


def _fold(summary: str, body: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


def _exercise_cells(exercise: Exercise, page: Page, course: Course) -> Iterator[NotebookNode]:
    hints = [_fold(f"Hint {n}", hint.source) for n, hint in enumerate(exercise.hints, start=1)]
    yield markdown("\n\n".join([f"### {exercise.heading}", exercise.task, *hints]))
    if exercise.check:
        yield code(exercise.starter)
        yield code(exercise.check.source)
    else:
        yield markdown(WRITE_HERE)
    if not course.withholds(page):
        yield code(_OFFER.format(id=f"{page.name}/{exercise.id}"))


def _question_text(question: Question) -> str:
    options = [f"- {option.label}" for option in question.options]
    replies = [f"**{o.letter}. {o.verdict}** {o.reply}" for o in question.options]
    answers = _fold("Answers", "\n\n".join(replies))
    return "\n\n".join([f"**{question.number}.** {question.text}", "\n".join(options), answers])
