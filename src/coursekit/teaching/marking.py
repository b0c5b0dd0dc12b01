"""Mark one notebook. Whatever comes out of the sandbox is read as untrusted JSON."""

import base64
import json
import posixpath
import re
import time

from ..workbook.edition import Edition
from ..workbook.notebook_files import Json, Unreadable, parse
from ..workbook.reading import exercises_of
from . import limits
from .plan import Plan, Step, plan
from .sandbox import Sandbox

Outputs = list[dict[str, str]]

# From worst to best. An exercise that is checked more than once gets its best verdict.
STATUSES = ["unattempted", "error", "incorrect", "correct"]
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]*")


class NoKernel(OSError):
    """The fault is this machine's, so no mark may be recorded."""


def unmarked(note: str) -> Json:
    return {"lesson": "", "exercises": [], "notes": [note]}


def mark(content: bytes, edition: Edition, sandbox: Sandbox) -> Json:
    try:
        made = plan(parse(content, "This file"), edition)
    except Unreadable as fault:
        return unmarked(str(fault))
    except (TypeError, AttributeError, KeyError, ValueError) as error:
        return unmarked(f"This notebook is damaged ({type(error).__name__}: {error}).")
    shown = _run(made, edition, sandbox)
    exercises = [
        {"id": exercise.id, "number": exercise.number, "title": exercise.title}
        | {"written": made.written.get(exercise.id, ""), "cells": _cells(exercise.id, made, shown)}
        | (_verdict(exercise.id, made, shown) if exercise.asks else {})
        for exercise in exercises_of(made.lesson)
    ]
    opening = {"written": made.written.get("", ""), "cells": _cells("", made, shown)}
    return {"lesson": made.lesson.name, "opening": opening, "exercises": exercises} | {
        "notes": list(dict.fromkeys(made.notes))
    }


def _run(made: Plan, edition: Edition, sandbox: Sandbox) -> dict[int, Outputs]:
    """A step that ends the sandbox is left out, and the rest run again in a new one."""
    names = made.lesson.about.get("files", [])
    files = {name: base64.b64encode((edition.tree / name).read_bytes()).decode() for name in names}
    job = {"files": files, "folder": posixpath.dirname(made.lesson.path)}
    deadline = time.monotonic() + limits.TIME * max(sandbox.timeout, 30)
    shown: dict[int, Outputs] = {}
    left = dict(enumerate(made.steps))
    while True:
        steps = [{"kind": step.kind, "source": _source(step, made)} for step in left.values()]
        outcome = sandbox.run(job | {"steps": steps}, deadline)
        is_late = time.monotonic() > deadline
        if not outcome.lines and not is_late:
            raise NoKernel("Python did not start in the sandbox. Is the machine out of memory?")
        shown |= dict(zip(left, map(_outputs, outcome.lines[1:]), strict=False))
        if not (unfinished := list(left)[max(len(outcome.lines) - 1, 0) :]):
            return shown
        if is_late:
            made.notes.append("The notebook ran for too long, so its later cells were not run.")
            late = [{"error": "The notebook's time was used up."}]
            return dict.fromkeys(unfinished, late) | shown
        made.notes.append(f"A cell {outcome.stopped_for}, and was left out.")
        shown[unfinished[0]] = [{"error": f"This {outcome.stopped_for}."}]
        del left[unfinished[0]]


def _source(step: Step, made: Plan) -> str:
    if step.kind != "check":
        return step.source
    return f"__marker.mark({f'{made.lesson.name}/{step.exercise}'!r}, {step.asks!r})"


def _outputs(line: bytes) -> Outputs:
    try:
        return [
            {key: text for key, text in output.items() if isinstance(text, str)}
            for output in json.loads(line)["outputs"]
            if _BASE64.fullmatch(output.get("picture", ""))
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return [{"error": "The output could not be read."}]


def _cells(exercise: str, made: Plan, shown: dict[int, Outputs]) -> list[Json]:
    return [
        {"source": step.source, "outputs": shown[n]}
        for n, step in enumerate(made.steps)
        if step.exercise == exercise and step.kind == "student"
    ]


def _verdict(exercise: str, made: Plan, shown: dict[int, Outputs]) -> Json:
    checks = [n for n, s in enumerate(made.steps) if s.exercise == exercise and s.kind == "check"]
    verdicts = [{"status": "unattempted", "message": ""}] if not checks else []
    for outputs in filter(None, map(shown.get, checks)):
        said = [o for o in outputs if o.get("status") in STATUSES or "error" in o] or [{}]
        message = said[-1].get("message") or said[-1].get("error", "")
        verdicts.append({"status": said[-1].get("status", "error"), "message": message})
    unmarked = {"status": "error", "message": "The check gave no verdict."}
    return max(verdicts, key=lambda each: STATUSES.index(each["status"]), default=unmarked)
