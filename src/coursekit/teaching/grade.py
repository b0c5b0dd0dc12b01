"""Mark a class's notebooks side by side. Each result is saved as it comes, under its content."""

import hashlib
import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from ..files import file_digest, write_atomically
from ..publishing.execution.capacity import kernels_at_once
from ..publishing.source.fingerprints import digest, libraries
from ..workbook.edition import Edition
from ..workbook.notebook_files import Json, Unreadable
from .marking import mark, unmarked
from .out_folder import OutFolder
from .reports import Marked, write_reports
from .sandbox import Sandbox
from .submissions import Submission, submissions_in

_PACKAGE = Path(__file__).parents[1]


def grade(source: Path, out: Path, sandbox: Sandbox, report: Callable[[str], None]) -> None:
    sandbox.require_working()
    edition = Edition()
    # A corrected check or lesson, or another time limit, makes every mark out of date.
    rules = digest(
        [file_digest(path) for path in sorted(_PACKAGE.rglob("*.py"))],
        [original.about for original in edition.originals],
        libraries(),
        sandbox.timeout,
    )

    def result_of(submission: Submission) -> Path:
        try:
            content, fault = submission.read(), ""
        except Unreadable as error:
            content, fault = b"", str(error)
        saved = out / ".marked" / f"{digest(rules, fault, hashlib.sha256(content).digest())}.json"
        if not saved.exists():
            result = unmarked(fault) if fault else mark(content, edition, sandbox)
            write_atomically(saved, json.dumps(result))
        return saved

    def marked(submission: Submission, saved: Path) -> Marked:
        result: Json = json.loads(saved.read_bytes())
        return Marked(submission.name, submission.student, result)

    with submissions_in(source, out) as submissions, ThreadPoolExecutor(kernels_at_once()) as pool:
        runs = {pool.submit(result_of, submission): submission for submission in submissions}
        try:
            for count, run in enumerate(as_completed(runs), start=1):
                report(f"[{count}/{len(runs)}] {marked(runs[run], run.result())}")
        finally:
            sandbox.closing.set()
            pool.shutdown(cancel_futures=True)

    def in_order() -> Iterator[Marked]:
        return (marked(submission, run.result()) for run, submission in runs.items())

    folder = OutFolder(out)
    report(f"Wrote to {out}: {', '.join(write_reports(in_order(), edition, folder))}")
    for copy in folder.saved:
        report(f"You had changed {copy.name}. Your version is now {copy}.")
