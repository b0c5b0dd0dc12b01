"""Write the marks, the gradebook, the feedback pages and the class's summary."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import jinja2

from ..student_format import source_digest
from ..workbook.edition import Edition
from ..workbook.notebook_files import Json
from .out_folder import OutFolder
from .submissions import Student

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(str(__package__)), autoescape=True, trim_blocks=True
)
# What `expect` says of a wrong value that it cannot put down to one mistake.
_UNNAMED = "Something is off"


@dataclass
class Marked:
    file: str
    student: Student | None
    result: Json

    @property
    def lesson(self) -> str:
        return str(self.result["lesson"])

    @property
    def statuses(self) -> dict[str, str]:
        checked = [each for each in self.result["exercises"] if "status" in each]
        return {f"{self.lesson}/{each['id']}": each["status"] for each in checked}

    @property
    def correct(self) -> int:
        return list(self.statuses.values()).count("correct")

    @property
    def note(self) -> str:
        return " ".join(self.result["notes"])

    @property
    def page(self) -> str:
        """Moodle and Canvas know a returned file by the start of its name."""
        parts = [re.sub(r'[\x00-\x1f<>:"|?*]', "_", part) for part in self.file.split("/")]
        safe = "/".join(
            part.encode(errors="replace")[:200].decode(errors="ignore") for part in parts
        )
        return f"feedback/{safe}{'' if safe == self.file else source_digest(self.file)}.html"

    def __str__(self) -> str:
        score = f"{self.lesson}, {self.correct} of {len(self.statuses)}." * bool(self.lesson)
        # A file's name could otherwise send commands to the terminal.
        line = " ".join(filter(None, [f"{self.file}:", score, self.note]))
        return "".join(character if character.isprintable() else "?" for character in line)


def write_reports(results: Iterable[Marked], edition: Edition, out: OutFolder) -> list[str]:
    """Return what was written. Code and figures are held for one submission at a time."""
    titles = {lesson.name: lesson.about["title"] for lesson in edition.lessons}
    marks = []
    for each in results:
        out.write(each.page, _page("feedback.html", marked=each, title=titles.get(each.lesson)))
        light = [exercise | {"cells": []} for exercise in each.result["exercises"]]
        marks.append(replace(each, result=each.result | {"exercises": light, "opening": {}}))
    found = [name for name in titles if any(each.lesson == name for each in marks)]
    out.write("marks.csv", _csv(_marks_table(marks, found)))
    lessons = {titles[name]: _summary([m for m in marks if m.lesson == name]) for name in found}
    out.write("summary.html", _page("summary.html", lessons=lessons, marks=marks))
    if gradebook := _gradebook(marks, found):
        out.write("gradebook.csv", _csv(gradebook))
    out.finish()
    return ["marks.csv", *["gradebook.csv"] * bool(gradebook), "summary.html", "feedback/"]


def _marks_table(marks: list[Marked], lessons: list[str]) -> list[list[object]]:
    firsts = [next(each for each in marks if each.lesson == lesson) for lesson in lessons]
    ids = [id_ for first in firsts for id_ in first.statuses]
    rows: list[list[object]] = [["file", "lesson", "correct", "out_of", "note", *ids]]
    for each in marks:
        statuses = each.statuses
        score = [each.correct, len(statuses)] if each.lesson else ["", ""]
        rows.append(
            [each.file, each.lesson, *score, each.note, *(statuses.get(i, "") for i in ids)]
        )
    return rows


def _gradebook(marks: list[Marked], lessons: list[str]) -> list[list[object]]:
    """Of a student's files for one lesson, the best counts. With none, the grade stays empty."""
    systems = Counter(each.student.system for each in marks if each.student)
    if not systems:
        return []
    [(system, _)] = systems.most_common(1)
    best: dict[Student, dict[str, int]] = defaultdict(dict)
    for each in marks:
        if each.student and each.student.system == system:
            own = best[each.student]
            if each.lesson:
                own[each.lesson] = max(each.correct, own.get(each.lesson, 0))
    header: list[object]
    if system == "Moodle":
        header = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
        return [header] + [
            [f"Participant {student.id}", student.name, sum(own.values()) if own else "", ""]
            for student, own in best.items()
        ]
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *lessons]
    return [header] + [
        [student.name, student.id, "", "", "", *(own.get(lesson, "") for lesson in lessons)]
        for student, own in best.items()
    ]


def _summary(marks: list[Marked]) -> Json:
    by_exercise = list(zip(*(each.result["exercises"] for each in marks), strict=True))
    hardest = [
        (tries[0], Counter(each["status"] for each in tries))
        for tries in by_exercise
        if "status" in tries[0]
    ]
    mistakes = Counter(
        (each["number"], each["message"])
        for tries in by_exercise
        for each in tries
        if each.get("status") == "incorrect" and not each["message"].startswith(_UNNAMED)
    )
    written = [
        (tries[0], [(m, t["written"]) for m, t in zip(marks, tries, strict=True) if t["written"]])
        for tries in by_exercise
    ]
    return {
        "count": len(marks),
        "hardest": sorted(hardest, key=lambda pair: pair[1]["correct"]),
        "mistakes": mistakes.most_common(15),
        "written": [(exercise, answers) for exercise, answers in written if answers],
    }


def _page(template: str, **context: object) -> bytes:
    return _TEMPLATES.get_template(template).render(context).encode(errors="replace")


def _csv(rows: list[list[object]]) -> bytes:
    """A spreadsheet takes some first characters for a formula, and needs the mark to see UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", str(value)) for value in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig", errors="replace")
