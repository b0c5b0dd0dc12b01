"""What an exercise, a hint, a solution and a quiz are. The site and the notebooks both ask here."""

import ast
import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, TypeVar, cast

from .cells import Cell, read_cells
from .errors import Faults
from .prose import prose_faults
from .quiz import Question, read_question
from .starter import MARKER, parse_code, starter_code, without_markers

_MARKDOWN_ROLES = {"exercise", "hint", "solution", "quiz"}
_CODE_ROLES = {"answer", "solution", "check", "claims"}
# nbval's own tag, for a cell that prints a timing or anything else that differs between runs.
VARIES = "nbval-ignore-output"


@dataclass
class Exercise:
    """A written question has no `answer` and no `check`, and its `starter` is empty."""

    id: str
    number: int
    prompt: Cell
    hints: list[Cell]
    answer: Cell | None
    starter: str
    explanation: list[Cell]
    check: Cell | None
    # The names that the check is given.
    asks: list[str]

    @property
    def title(self) -> str:
        return self.prompt.source.partition("\n")[0].removeprefix("### ")

    @property
    def task(self) -> str:
        return self.prompt.source.partition("\n")[2].strip()

    def without_solution(self) -> "Exercise":
        return replace(self, answer=None, explanation=[])

    @property
    def anchor(self) -> str:
        return f"exercise-{self.id}"

    @property
    def solution_anchor(self) -> str:
        return f"solution-{self.id}"

    @property
    def heading(self) -> str:
        return f"Exercise {self.number}: {self.title}"


Block = Cell | Exercise | Question
_SomeBlock = TypeVar("_SomeBlock", bound=Block)


@dataclass(eq=False)
class Page:
    """`cells` is everything that was written; `blocks` is what readers and learners get."""

    docname: str
    cells: list[Cell] = field(default_factory=list)
    front_matter: dict[str, Any] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    faults: Faults = field(default_factory=Faults)
    # Empty until the cells have their outputs.
    outputs_digest: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.docname).name

    @property
    def title(self) -> str:
        return next((heading for cell in self.cells for heading in cell.headings), "")

    @property
    def aim(self) -> str:
        return str(self.cells[0].metadata.get("aim", "")) if self.cells else ""

    @property
    def is_lesson(self) -> bool:
        """A page of problems has exercises too, and says `"lesson": false` above its title."""
        return bool(self.exercises and self.cells[0].metadata.get("lesson", True))

    @property
    def is_reference(self) -> bool:
        """There is nothing to run or to answer."""
        return not (self.code_cells or self.exercises)

    @property
    def notebook_path(self) -> str:
        return ("reference/" if self.is_reference else "") + path_in_tree(f"{self.docname}.ipynb")

    @property
    def code_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_code]

    @property
    def exercises(self) -> list[Exercise]:
        return [block for block in self.blocks if isinstance(block, Exercise)]

    @property
    def files(self) -> list[str]:
        return sorted({name for cell in self.cells for name in cell.files})

    @property
    def learner_files(self) -> list[str]:
        """Whatever an answer reads is given, since the learner must write that answer."""
        cells = [cell for cell in self.cells if role(cell) not in {"solution", "claims"}]
        # A student notebook holds its pictures in its text.
        return sorted({name for cell in cells for name in cell.files if name not in cell.pictures})


def path_in_tree(path: str) -> str:
    """Where a file of the course stands within either notebook tree."""
    return path.removeprefix("book/")


def parse_page(text: str, docname: str, extensions: frozenset[str]) -> Page:
    page = Page(docname, *read_cells(text, f"{docname}.md", extensions))
    for cell in page.cells:
        with page.faults.noting():
            _require_known_form(cell)
    # One misspelt tag would otherwise put every cell after it out of place too.
    queue = deque(cell for cell in page.cells if role(cell) != "claims" and not page.faults)
    while queue:
        with page.faults.noting():
            page.blocks.append(_take_block(queue, page))
    page.faults += prose_faults(page.cells)
    return page


def rewritten(block: _SomeBlock, rewrite: Callable[[Cell], str]) -> _SomeBlock:
    """The block with other text in its Markdown cells."""

    def new(cell: Cell) -> Cell:
        return cell if cell.is_code else replace(cell, source=rewrite(cell))

    if isinstance(block, Question):
        return cast(_SomeBlock, read_question(new(block.cell), block.number, block.order))
    if isinstance(block, Exercise):
        hints, explanation = list(map(new, block.hints)), list(map(new, block.explanation))
        return replace(block, prompt=new(block.prompt), hints=hints, explanation=explanation)
    return cast(_SomeBlock, new(block))


def require_passed(cell: Cell, outputs: Sequence[dict[str, Any]]) -> None:
    """A check cell has to find the page's own solution correct."""
    shown = outputs[-1] if outputs else {}
    verdict = shown.get("metadata", {}).get("text/html", {}).get("verdict")
    if role(cell) == "check" and verdict != "correct":
        said = shown.get("data", {}).get("text/plain", "It showed no verdict.")
        raise cell.error(f"the solution does not pass its check. {said}")


def role(cell: Cell) -> str | None:
    return next((tag for tag in cell.tags if tag != VARIES), None)


def has_own_id(metadata: dict[str, Any]) -> bool:
    """Whether the `id` in a cell's metadata means anything to the course."""
    return "exercise" in metadata.get("tags", [])


def _require_known_form(cell: Cell) -> None:
    # A misspelt tag would publish a solution as ordinary text, so no unknown tag is let through.
    allowed = _CODE_ROLES if cell.is_code else _MARKDOWN_ROLES
    tags = [tag for tag in cell.tags if tag != VARIES]
    if len(tags) > 1 or not allowed.issuperset(tags):
        raise cell.error(f"found the tags {tags}; this cell may have one of {sorted(allowed)}")
    if role(cell) != "answer":
        for offset, line in enumerate(cell.source.splitlines()):
            if cell.is_code and MARKER.match(line):
                raise cell.error("a solution marker belongs in a cell tagged 'answer'", offset)
    if cell.is_code and without_markers(cell).rstrip().endswith(";"):
        raise cell.error("nbval ignores a final semicolon; end a plot with plt.show() instead")


def _take_block(queue: deque[Cell], page: Page) -> Block:
    cell = queue.popleft()
    match role(cell):
        case None:
            return cell
        case "exercise":
            return _take_exercise(cell, queue, page)
        case "quiz":
            return read_question(cell, 1 + sum(isinstance(b, Question) for b in page.blocks))
    while queue and role(queue[0]) not in {None, "exercise", "quiz"}:
        queue.popleft()
    raise cell.error(
        f"this '{role(cell)}' cell belongs to no exercise. An exercise runs prompt, "
        "hints, answer, solution, check, with no untagged cell in between"
    )


def _take(queue: deque[Cell], wanted: str) -> list[Cell]:
    taken = []
    while queue and role(queue[0]) == wanted:
        taken.append(queue.popleft())
    return taken


def _take_exercise(prompt: Cell, queue: deque[Cell], page: Page) -> Exercise:
    hints, answers = _take(queue, "hint"), _take(queue, "answer")
    explanation, checks = _take(queue, "solution"), _take(queue, "check")

    id_ = prompt.metadata.get("id")
    if not isinstance(id_, str) or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id_):
        raise prompt.error('an exercise needs an "id" of lower-case letters, digits and hyphens')
    for earlier in page.exercises:
        if earlier.id == id_:
            raise prompt.error(f"the id '{id_}' is already used on line {earlier.prompt.line}")
    if not prompt.source.startswith("### "):
        raise prompt.error("an exercise starts with its title, as '### Title'")
    for cell in [prompt, *hints, *explanation]:
        if cell.headings[1:] if cell is prompt else cell.headings:
            raise cell.error("a heading cannot stand inside an exercise; put +++ before it")

    if len(answers) > 1 or len(checks) > len(answers):
        raise prompt.error(f"'{id_}' must have one answer cell and one check, or neither")
    if not explanation:
        raise prompt.error(f"'{id_}' has no solution: add a cell tagged 'solution'")
    if explanation[-1].is_code:
        # Text after a code cell starts a new, untagged cell, which would stand outside the fold.
        raise explanation[-1].error("a solution ends with a Markdown cell tagged 'solution'")
    answer, check = next(iter(answers), None), next(iter(checks), None)
    starter, asks = "", list[str]()
    if answer:
        if not check:
            raise prompt.error(f"'{id_}' needs a cell tagged 'check' straight after its solution")
        asks = _asked_names(check, f"{page.name}/{id_}")
        starter = starter_code(answer, asks)
    number = len(page.exercises) + 1
    return Exercise(id_, number, prompt, hints, answer, starter, explanation, check, asks)


def _asked_names(check: Cell, check_id: str) -> list[str]:
    match parse_code(check).body:
        case [ast.Expr(ast.Call(args=[ast.Constant(found), *answers]))]:
            if found != check_id:
                raise check.error(f"no such id here: {found!r}. This exercise is '{check_id}'")
            if all(isinstance(answer, ast.Name) for answer in answers):
                return [ast.unparse(answer) for answer in answers]
    raise check.error(f'a check cell is one call on plain names: check("{check_id}", name, ...)')
