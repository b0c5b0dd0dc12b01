"""What an exercise, a hint, a solution and a quiz are. The site and the notebooks both ask here."""

import ast
import re
import textwrap
from collections import deque
from dataclasses import dataclass
from pathlib import PurePosixPath
from string import ascii_uppercase

from .cells import Cell, read_cells, require_portable_markdown
from .starter import MARKER, parse_code, starter_code, without_markers

_MARKDOWN_ROLES = {"exercise", "hint", "solution", "quiz"}
_CODE_ROLES = {"answer", "solution", "check", "claims"}
# nbval's own tag, for a cell that prints a timing or anything else that differs between runs.
VARIES = "nbval-ignore-output"
_OPTION = re.compile(r"^[-*] \[([ xX])\] ", re.MULTILINE)


@dataclass
class Exercise:
    """A written question has no `answer` and no `check`, and its `starter` is empty."""

    id: str
    number: int
    title: str
    task: str
    prompt: Cell
    hints: list[Cell]
    answer: Cell | None
    starter: str
    explanation: list[Cell]
    check: Cell | None

    @property
    def anchor(self) -> str:
        return f"exercise-{self.id}"

    @property
    def heading(self) -> str:
        return f"Exercise {self.number}: {self.title}"


@dataclass
class Option:
    letter: str
    text: str
    is_right: bool
    reply: str

    @property
    def label(self) -> str:
        # The letter also keeps an option such as "800." from being read as a list.
        return f"**{self.letter}.** {self.text}"

    @property
    def verdict(self) -> str:
        return "Right." if self.is_right else "Not so."


@dataclass
class Question:
    number: int
    text: str
    options: list[Option]
    cell: Cell


Block = Cell | Exercise | Question


@dataclass
class Page:
    """`cells` is everything that was written; `blocks` is what readers and learners get."""

    docname: str
    cells: list[Cell]
    blocks: list[Block]

    @property
    def name(self) -> str:
        return PurePosixPath(self.docname).name

    @property
    def title(self) -> str:
        return next((heading for cell in self.cells for heading in cell.headings), "")

    @property
    def notebook_path(self) -> str:
        """Where this page's notebooks stand within either notebook tree."""
        return f"{self.docname.removeprefix('book/')}.ipynb"

    @property
    def code_cells(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_code]

    @property
    def exercises(self) -> list[Exercise]:
        return [block for block in self.blocks if isinstance(block, Exercise)]


def parse_page(text: str, docname: str) -> Page:
    cells = read_cells(text, f"{docname}.md")
    for cell in cells:
        _require_known_form(cell)
    page = Page(docname, cells, [])
    queue = deque(cell for cell in cells if role(cell) != "claims")
    while queue:
        match role(queue[0]):
            case None:
                page.blocks.append(queue.popleft())
            case "exercise":
                page.blocks.append(_take_exercise(queue, page))
            case "quiz":
                number = 1 + sum(isinstance(block, Question) for block in page.blocks)
                page.blocks.append(_read_question(queue.popleft(), number))
            case stray:
                raise queue[0].error(
                    f"this '{stray}' cell belongs to no exercise. An exercise runs prompt, "
                    "hints, answer, solution, check, with no untagged cell in between"
                )
    return page


def role(cell: Cell) -> str | None:
    return next((tag for tag in cell.tags if tag != VARIES), None)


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
    if not cell.is_code:
        require_portable_markdown(cell)
    elif without_markers(cell).rstrip().endswith(";"):
        raise cell.error("nbval ignores a final semicolon; end a plot with plt.show() instead")


def _take(queue: deque[Cell], wanted: str) -> list[Cell]:
    taken = []
    while queue and role(queue[0]) == wanted:
        taken.append(queue.popleft())
    return taken


def _take_exercise(queue: deque[Cell], page: Page) -> Exercise:
    prompt = queue.popleft()
    hints, answers = _take(queue, "hint"), _take(queue, "answer")
    explanation, checks = _take(queue, "solution"), _take(queue, "check")

    id_ = prompt.metadata.get("id")
    if not isinstance(id_, str) or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id_):
        raise prompt.error('an exercise needs an "id" of lower-case letters, digits and hyphens')
    for earlier in page.exercises:
        if earlier.id == id_:
            raise prompt.error(f"the id '{id_}' is already used on line {earlier.prompt.line}")
    title, _, task = prompt.source.partition("\n")
    if not title.startswith("### "):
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
    starter = ""
    if answer:
        if not check:
            raise prompt.error(f"'{id_}' needs a cell tagged 'check' straight after its solution")
        starter = starter_code(answer, _asked_names(check, f"{page.name}/{id_}"))
    number = len(page.exercises) + 1
    return Exercise(
        id_, number, title[4:], task.strip(), prompt, hints, answer, starter, explanation, check
    )


def _asked_names(check: Cell, check_id: str) -> list[str]:
    match parse_code(check).body:
        case [ast.Expr(ast.Call(args=[ast.Constant(found), *answers]))]:
            if found != check_id:
                raise check.error(f"no such id here: {found!r}. This exercise is '{check_id}'")
            if all(isinstance(answer, ast.Name) for answer in answers):
                return [ast.unparse(answer) for answer in answers]
    raise check.error(f'a check cell is one call on plain names: check("{check_id}", name, ...)')


def _read_question(cell: Cell, number: int) -> Question:
    text, *parts = _OPTION.split(cell.source)
    options = []
    for letter, mark, body in zip(ascii_uppercase, parts[::2], parts[1::2], strict=False):
        option, _, reply = body.partition("\n\n")
        if not reply.strip() or re.search(r"^\S", reply, re.MULTILINE):
            raise cell.error("each option needs a reply, indented under it after a blank line")
        options.append(
            Option(letter, " ".join(option.split()), mark != " ", textwrap.dedent(reply).strip())
        )
    if len(options) < 2 or sum(option.is_right for option in options) != 1:
        raise cell.error("a quiz question needs two or more options, exactly one marked [x]")
    if cell.headings:
        raise cell.error("a heading cannot stand inside a quiz question; put +++ before it")
    return Question(number, text.strip(), options, cell)
