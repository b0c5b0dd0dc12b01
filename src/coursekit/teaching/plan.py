"""From a student's notebook to the steps that mark it: their code, and our checks between."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from ..student_format import WRITE_HERE
from ..workbook.edition import Edition, Original
from ..workbook.merging import merge
from ..workbook.notebook_files import Json, Unreadable, is_solution_notebook
from ..workbook.reading import Exercise, exercises_of, pages_checked, read

_MOST_CELLS = 2000


@dataclass
class Step:
    """For a check, `source` is empty. `exercise` is the one under which feedback shows the step."""

    kind: Literal["course", "student", "check"]
    source: str
    exercise: str
    asks: list[str] = field(default_factory=list)


@dataclass
class Plan:
    lesson: Original
    steps: list[Step] = field(default_factory=list)
    # What the student wrote in words, by exercise.
    written: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def plan(notebook: Json, edition: Edition) -> Plan:
    """The notebook is first brought up to date, which puts the course's cells in order."""
    if len(notebook["cells"]) > _MOST_CELLS:
        raise Unreadable(f"The notebook has over {_MOST_CELLS:,} cells.")
    made = Plan(_lesson(notebook, edition))
    if is_solution_notebook(notebook):
        made.notes.append("This is a copy of the course's solution notebook.")
    for cell in notebook["cells"]:
        # An id that matches its text would pass an answer off as the course's own cell.
        cell.pop("id", None)
        if cell["cell_type"] == "code":
            cell["outputs"] = []
    exercises = {exercise.id: exercise for exercise in exercises_of(made.lesson)}
    updated, _ = merge(notebook, made.lesson, made.lesson.for_folder())
    current, due = "", list[Exercise]()

    def check(exercise: Exercise) -> Step:
        return Step("check", "", exercise.id, exercise.asks)

    for part in read(updated, made.lesson):
        current = part.exercise if part.exercise in exercises else current
        if not part.is_code:
            text = part.source.replace(WRITE_HERE, "").strip()
            if text and not part.is_course:
                made.written[current] = f"{made.written.get(current, '')}\n\n{text}".strip()
        elif part.source.strip() and not (part.is_course and part.role in {"check", "offer"}):
            made.steps.append(Step("course" if part.is_course else "student", part.source, current))
            # An answer may have been mended further down, in a cell of the student's own.
            if not part.is_course and part.role != "answer":
                made.steps += [check(each) for each in due if part.defines & set(each.asks)]
        if part.role == "check" and part.exercise in exercises and exercises[current].asks:
            made.steps.append(check(exercises[current]))
            due.append(exercises[current])
    made.steps = _as_far_as_the_student_came(made.steps)
    return made


def _as_far_as_the_student_came(steps: list[Step]) -> list[Step]:
    """After their last cell and its checks, every exercise still has its starter."""
    last = max((n for n, step in enumerate(steps) if step.kind == "student"), default=-1)
    return [*steps[: last + 1], *takewhile(lambda step: step.kind == "check", steps[last + 1 :])]


def _lesson(notebook: Json, edition: Edition) -> Original:
    """A student may have kept none of the lesson but its checks."""
    named = [page for page, _ in Counter(pages_checked(notebook)).most_common(1)]
    by_checks = next((lesson for lesson in edition.lessons if [lesson.name] == named), None)
    if lesson := edition.identify(notebook) or by_checks:
        return lesson
    raise Unreadable("This notebook is not one of the course's lessons.")
