"""Run a page in this process, as a learner would who copies one solution at a time."""

import contextlib
import linecache
import re
import symtable
from unittest.mock import patch

import matplotlib.pyplot as plt

from coursekit.publishing.source.page import role


@contextlib.contextmanager
def without_a_screen(folder):
    """Figures are made, but not rendered."""
    plt.switch_backend("agg")
    with contextlib.chdir(folder), plt.rc_context(), patch.object(plt, "show"):
        yield


def asked_for(exercise):
    """The names that the starter binds, and those that the prompt tells the learner to store."""
    symbols = symtable.symtable(exercise.starter, exercise.id, "exec").get_symbols()
    bound = {symbol.get_name() for symbol in symbols if symbol.is_local()}
    return bound | set(re.findall(r"`(\w{3,})`", exercise.task))


def execute(cell, names):
    file = f"{cell.file}:{cell.line}"
    linecache.cache[file] = (0, None, cell.source.splitlines(keepends=True), file)
    exec(compile(cell.source, file, "exec"), names)
    plt.close("all")


def run_standing_alone(page):
    """Return the page's variables at each check cell, and at the end. The build runs the claims.

    A shown cell sees what an unfilled student notebook would hold. A solution also sees the names
    that earlier prompts asked for, and its own. So a cell that leans on more raises an error.
    """
    owners = {cell: e for e in page.exercises for cell in [e.answer, *e.explanation]}
    # One dictionary throughout, because it is the globals of the page's functions.
    names = {"display": lambda *shown: None}
    unfilled, filled, own, at_checks = dict(names), dict(names), {}, {}
    for cell in page.code_cells:
        if role(cell) == "check":
            at_checks[cell] = dict(names)
        elif role(cell) != "claims":
            exercise = owners.get(cell)
            private = own.setdefault(exercise.id, {}) if exercise else {}
            everything, visible = dict(names), filled | private if exercise else dict(unfilled)
            names.clear()
            names.update(visible)
            execute(cell, names)
            bound = {k: v for k, v in names.items() if k not in visible or visible[k] is not v}
            names.update(everything | bound)
            private.update(bound)
            kept = asked_for(exercise) & bound.keys() if exercise else bound
            filled.update({name: bound[name] for name in kept})
            if role(cell) == "answer":
                exec(exercise.starter, unfilled)
            elif not exercise:
                unfilled.update(bound)
    return at_checks, names
