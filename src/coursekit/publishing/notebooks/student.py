"""The student notebook: a page without its answers, in markup that any Jupyter can show."""

import base64
import mimetypes
import posixpath
from collections.abc import Iterator
from urllib.parse import quote

from nbformat import NotebookNode

from ..source.cells import Cell
from ..source.course import Course
from ..source.links import Target, headings_by_anchor, local_links
from ..source.markdown import Edit, edited
from ..source.page import Exercise, Page, Question, path_in_tree, rewritten
from ..source.prose import equation_numbers, portable_edits
from .assembly import SOLUTION_TREE, STUDENT_TREE, assemble, code, markdown, with_files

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
    lesson = pathlib.Path(coursekit.__file__).parent / "notebooks" / {folder!r}
    for file in map(pathlib.Path, {names!r}):
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(lesson / file, file)"""


def student_notebook(page: Page, course: Course) -> NotebookNode:
    numbers = equation_numbers(page.cells)

    def for_jupyter(cell: Cell) -> str:
        edits = [*portable_edits(cell, numbers, dollar=r"\\$"), *_relinked(cell, page, course)]
        return edited(cell.source, edits)

    cells: list[NotebookNode] = []
    for block in (rewritten(block, for_jupyter) for block in page.blocks):
        if isinstance(block, Exercise):
            cells += _exercise_cells(block, page, course)
        elif isinstance(block, Question):
            cells.append(markdown(_question_text(block)))
        else:
            cells.append(code(block.source) if block.is_code else markdown(block.source))
    if course.settings.address.repository:
        first_code = next((n for n, cell in enumerate(cells) if cell.cell_type == "code"), 0)
        cells.insert(first_code, code(_colab_cell(page, course)))
    return with_files(assemble(cells), course.root, page.learner_files)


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
        yield markdown("*Double-click here and write your answer.*")
    if course.withholds(page):
        return
    if site := course.settings.address.site:
        target = f"{site}{quote(page.docname)}.html#{exercise.anchor}"
    else:
        notebook = _relative(f"{SOLUTION_TREE}/{page.notebook_path}", page)
        target = f"{notebook}#{_jupyter_anchor(exercise.prompt.headings[0])}"
    yield markdown(f"When you have tried it, [read the worked solution]({target}).")


def _question_text(question: Question) -> str:
    options = [f"- {option.label}" for option in question.options]
    replies = [f"**{o.letter}. {o.verdict}** {o.reply}" for o in question.options]
    answers = _fold("Answers", "\n\n".join(replies))
    return "\n\n".join([f"**{question.number}.** {question.text}", "\n".join(options), answers])


def _relative(path: str, page: Page) -> str:
    return quote(posixpath.relpath(path, posixpath.dirname(f"{STUDENT_TREE}/{page.notebook_path}")))


def _jupyter_anchor(heading: str) -> str:
    return quote(heading.replace(" ", "-"), safe=":,?'")


def _relinked(cell: Cell, page: Page, course: Course) -> Iterator[Edit]:
    """Point what was written for the site at something that a notebook can reach."""
    for link, target in local_links(cell, course.root):
        if link.kind == "picture":
            # Held in the text, it also shows in Colab and in a notebook downloaded alone.
            content = base64.b64encode((course.root / target.path).read_bytes()).decode()
            yield link.leading_to(f"data:{mimetypes.guess_type(target.path)[0]};base64,{content}")
        elif target.docname in course.pages:
            yield link.leading_to(_page_url(target, page, course))
        elif target.path in cell.files:
            yield link.leading_to(_relative(f"{STUDENT_TREE}/{path_in_tree(target.path)}", page))
        else:
            yield from link.as_plain_text()


def _page_url(target: Target, page: Page, course: Course) -> str:
    other = course.pages[str(target.docname)]
    if other is not page and (site := course.settings.address.site):
        # Colab and a downloaded notebook have no neighbouring files, but can reach the site.
        return f"{site}{quote(other.docname)}.html{target.anchor and '#' + target.anchor}"
    file = f"{STUDENT_TREE}/{other.notebook_path}" if other.code_cells else target.path
    heading = headings_by_anchor(other).get(target.anchor)
    anchor = f"#{_jupyter_anchor(heading)}" if heading else ""
    return anchor if other is page and anchor else _relative(file, page) + anchor
