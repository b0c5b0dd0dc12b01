"""The one kind of error that a maintainer is meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class CourseError(Exception):
    """A fault in the course's own files. The message names the file and says what to do."""


class Faults(list[CourseError]):
    """The errors of one run, kept so that they can be reported together."""

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except CourseError as error:
            self.append(error)

    def report(self) -> None:
        if self:
            raise CourseError("\n".join(dict.fromkeys(map(str, self))))
