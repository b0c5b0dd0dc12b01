"""Lay a page out for the site, as a notebook for MyST-NB to render."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode
from sphinx.builders import Builder
from sphinx.util.osutil import relative_uri

from ..execution.outputs import EXPLORER
from ..notebooks.assembly import assemble, code, markdown
from ..notebooks.relinking import download_address
from ..source.cells import Cell
from ..source.course import Course
from ..source.links import id_on_site, local_links
from ..source.markdown import Edit, edited, find_marks
from ..source.page import Exercise, Page, rewritten
from ..source.prose import equation_numbers, portable_edits
from ..source.quiz import Question
from ..source.starter import without_markers
from ..source.timing import Timing
from .answers import Answerable
from .boxes import box
from .explorers import ExplorerFiles

_FEATURED = re.compile(r"<!-- explorer of ([\w-]+) -->")
_WITH_MAGICS = {"name": "python", "pygments_lexer": "ipython3"}


@dataclass
class Layout:
    page: Page
    course: Course
    builder: Builder
    # None if the site has no runtime, so that no exercise can be answered in the page.
    answers: Answerable | None
    # The files that the page's raw HTML needs, of which Sphinx knows nothing, by address.
    assets: dict[str, str] = field(default_factory=dict)

    def notebook(self) -> NotebookNode:
        self._numbers, self._timing = equation_numbers(self.page.cells), Timing(self.page)
        cells: list[NotebookNode] = []
        lines: list[int] = []
        for block in self.page.blocks:
            if isinstance(block, Exercise):
                if self.course.withholds(self.page):
                    block = block.without_solution()
                cells += self._exercise(rewritten(block, self._prose))
                line = block.prompt.line
            elif isinstance(block, Question):
                cells += _question(rewritten(block, self._prose), f"{self.page.name}/{block.id}")
                line = block.cell.line
            elif _FEATURED.fullmatch(block.source):
                featured = featured_cell(self.page, self.course)
                cells += self._code(featured)[1:] if featured else []
                line = block.line
            else:
                cells += self._cells([rewritten(block, self._prose)])
                line = block.line
            lines += [line - 2] * (len(cells) - len(lines))
        for_myst = {key: value for key, value in self.page.front_matter.items() if key == "myst"}
        # The source map makes Sphinx's warnings name lines of the Markdown file. MyST-NB and
        # MyST each add 1 to it.
        return assemble(cells, source_map=lines, language_info=_WITH_MAGICS, **for_myst)

    def _prose(self, cell: Cell) -> str:
        edits = [*portable_edits(cell, self._numbers, r"\$"), *self._links(cell)]
        return edited(cell.source, [*edits, *self._timing.edits(cell)])

    def _links(self, cell: Cell) -> Iterator[Edit]:
        for link, target in local_links(cell, self.course.root):
            anchor = target.anchor and f"#{target.anchor}"
            if target.docname and target.docname not in self.course.pages:
                yield from link.as_plain_text()
            elif link.is_html and target.docname:
                section = id_on_site(self.course.pages[target.docname], target.anchor)
                address = self._url(self.builder.get_target_uri(target.docname))
                yield link.leading_to(address + (section and f"#{section}"))
            elif link.is_html and (self.course.root / target.path).is_file():
                yield link.leading_to(
                    self._asset(target.path, self.course.root / target.path) + anchor
                )

    def _url(self, address: str) -> str:
        return relative_uri(self.builder.get_target_uri(self.page.docname), address)

    def _asset(self, address: str, path: Path) -> str:
        self.assets[address] = str(path)
        return self._url(quote(address))

    def _cells(self, cells: list[Cell]) -> list[NotebookNode]:
        laid_out = []
        for cell in cells:
            laid_out += self._code(cell) if cell.is_code else [markdown(cell.source)]
        return laid_out

    def _code(self, cell: Cell) -> list[NotebookNode]:
        alt = " ".join(str(cell.metadata.get("alt") or "").split())
        shown = [output.get("data", {}) for output in cell.outputs]
        figures = [data for data in shown if any("image/" in m or m == EXPLORER for m in data)]
        if len(figures) > 1:
            problem = "draw one figure to a cell, so that each has its own alternative text"
            self.course.faults.append(cell.error(problem))
        elif figures and len(alt.split()) < 5:
            problem = "this figure needs `alt` metadata: a sentence that says what it shows"
            self.course.faults.append(cell.error(problem))
        outputs = [
            self._output(output, cell)
            for output in cell.outputs
            if EXPLORER not in output.get("data", {})
        ]
        explorers = ExplorerFiles(self.course.settings.cache / "explorers")
        return [code(without_markers(cell), outputs, mystnb={"image": {"alt": alt or "?"}})] + [
            markdown(explorers.html(data[EXPLORER], alt, self._asset))
            for data in figures
            if EXPLORER in data
        ]

    def _output(self, output: dict[str, Any], cell: Cell) -> dict[str, Any]:
        """Jupyter finds the formulas in Markdown and LaTeX outputs as it does in prose."""
        data = dict(output.get("data", {}))
        latex = data.pop("text/latex", None)
        if not (text := data.get("text/markdown", latex)):
            return output
        [marks] = find_marks([text], self.course.settings.myst_extensions)
        prose = Cell(False, text, {}, cell.file, cell.line, marks)
        return output | {"data": data | {"text/markdown": self._prose(prose)}}

    def _exercise(self, exercise: Exercise) -> list[NotebookNode]:
        cells = [
            *box("h3", "exercise-title", [markdown(exercise.heading)]),
            markdown(exercise.task),
        ]
        data = {}
        if exercise.check:
            cells += box("div", "starter", [code(exercise.starter)])
        if exercise.check and self.answers:
            id_ = f"{self.page.name}/{exercise.id}"
            if needs := self.answers.needs.get(id_):
                cells.append(markdown(self._for_the_notebook(needs)))
            else:
                data["check"] = id_
        for number, hint in enumerate(exercise.hints, start=1):
            anchor = f"hint-{number}-{exercise.id}"
            cells += _fold("hint", f"Hint {number}", self._cells([hint]), anchor)
        if solution := [cell for cell in [exercise.answer, *exercise.explanation] if cell]:
            label, anchor = (
                "Solution" if exercise.answer else "Model answer",
                exercise.solution_anchor,
            )
            folded = [*self._cells(solution), _link_to_copy(anchor, "solution")]
            cells += _fold("solution", label, folded, anchor)
        return box("div", "exercise", cells, anchor=exercise.anchor, **data)

    def _for_the_notebook(self, needs: str) -> str:
        url = self._url(quote(download_address(self.page.notebook_path)))
        link = f'<a href="{url}" download>the notebook</a>'
        return f'<p class="for-notebook">This exercise needs {needs}, so answer it in {link}.</p>'


def featured_page(page: Page, course: Course) -> Page | None:
    """The lesson whose explorer this page shows, by a cell `<!-- explorer of NAME -->`."""
    names = [found[1] for cell in page.cells if (found := _FEATURED.fullmatch(cell.source))]
    return next((other for other in course.pages.values() if other.name in names[:1]), None)


def featured_cell(page: Page, course: Course) -> Cell | None:
    lesson = featured_page(page, course)
    shown = [block for block in lesson.blocks if isinstance(block, Cell)] if lesson else []
    return next((c for c in shown if any(EXPLORER in o.get("data", {}) for o in c.outputs)), None)


def _link_to_copy(anchor: str, what: str) -> NotebookNode:
    link = f'<a class="copy-link" href="#{anchor}">Link to this {what}</a>'
    return markdown(f'<p class="own-link">{link}</p>')


def _fold(
    name: str, summary: str, cells: list[NotebookNode], anchor: str = ""
) -> list[NotebookNode]:
    label = box("summary", "", [markdown(summary)], anchor=anchor)
    return box("details", name, [*label, *box("div", "folded", cells)])


def _question(question: Question, id_: str) -> list[NotebookNode]:
    cells = [markdown(f"**{question.number}.** {question.text}")]
    for option in question.options:
        name = f"option {'right' if option.is_right else 'wrong'}"
        cells += _fold(name, option.label, [markdown(f"**{option.verdict}** {option.reply}")])
    return box("div", "quiz", cells, quiz=id_)
