"""Find an exercise's check, run it on the learner's answers, and give a verdict."""

import copy
import difflib
import importlib
import inspect
import pkgutil
import traceback
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from . import pages
from .verdict import Incorrect, Verdict

Marker = TypeVar("Marker", bound=Callable[..., str | None])

_MARKERS: dict[str, Callable[..., str | None]] = {}


def exercise(id: str) -> Callable[[Marker], Marker]:
    """Register a check. It raises `Incorrect`, or returns, with a remark if it has one.

    Its parameters are named as the page names the answers, since messages quote them.
    """

    def register(marker: Marker) -> Marker:
        _MARKERS[id] = marker
        return marker

    return register


def check(id: str, *answers: object) -> Verdict:
    """Mark the answers to one exercise.

    Parameters
    ----------
    id : str
        `"<page>/<exercise>"`. An unknown id raises `LookupError`.
    *answers
        The values or functions that the exercise asks for, in the order of its check cell.

    Returns
    -------
    Verdict
        Displays itself. `.status` is `"correct"`, `"incorrect"`, `"unattempted"` or `"error"`,
        and `.message` says why.
    """
    marker = _find_marker(id)
    names = list(inspect.signature(marker).parameters)
    if len(answers) != len(names):
        return Verdict("error", f"This check takes {', '.join(names)}; it got {len(answers)}.")
    if blank := [name for name, answer in zip(names, answers, strict=True) if _is_blank(answer)]:
        return Verdict("unattempted", f"Fill in {', '.join(blank)}, then run both cells again.")
    try:
        # Checks probe awkward inputs on purpose; the warnings that follow are not the learner's.
        with warnings.catch_warnings(action="ignore"):
            return Verdict("correct", marker(*map(_guarded, names, answers)) or "")
    except _Stop as stop:
        return stop.verdict
    except Incorrect as mistake:
        return Verdict("incorrect", str(mistake))
    except Exception as error:
        return Verdict(
            "error",
            f"This answer has a form that the check cannot mark ({type(error).__name__}: {error}). "
            "Compare its type and shape with what the exercise asks for.",
        )


def _find_marker(id: str) -> Callable[..., str | None]:
    modules = [module.name for module in pkgutil.iter_modules(pages.__path__)]
    page = str(id).partition("/")[0].replace("-", "_")
    for module in sorted(modules, key=lambda name: name != page):
        if id not in _MARKERS:
            importlib.import_module(f"{pages.__name__}.{module}")
    if id not in _MARKERS:
        nearest = difflib.get_close_matches(str(id), _MARKERS, cutoff=0)
        raise LookupError(f"There is no check {id!r}. The nearest are: {', '.join(nearest)}.")
    return _MARKERS[id]


class _Stop(BaseException):
    """Carries a verdict out past any `except Exception` in a check or in scikit-learn."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


def _is_blank(answer: object) -> bool:
    if isinstance(answer, tuple) and answer:
        return any(part is ... for part in answer)
    return answer is None or answer is ...


class Uncopied:
    """Hands `value` itself to a learner's function, so that a change made in place can be seen."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __deepcopy__(self, memo: object) -> object:
        return self._value


def _guarded(name: str, answer: Any) -> Any:
    """Wrap a learner's function so that its failures are told apart from the check's own."""
    if not callable(answer) or isinstance(answer, type):
        _require_real(answer, f"{name} holds")
        return answer

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            # Copies, so that a function that works in place cannot alter what it is marked against.
            result = answer(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
        except (Exception, SystemExit) as error:
            raise _Stop(Verdict("error", _describe(name, answer, error))) from error
        if _is_blank(result):
            message = f"{name} returns nothing yet. Write its body, ending with `return`."
            raise _Stop(Verdict("unattempted", message))
        _require_real(result, f"{name} returns")
        return result

    return call


def call_if_defined(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a learner's function where it is allowed to fail, and give None if it does."""
    try:
        return function(*arguments)
    except _Stop:
        return None


def _require_real(value: Any, subject: str) -> None:
    """NumPy drops an imaginary part when it converts to floats, so no check would see one."""
    # Here, because importing the package must stay quick.
    import numpy as np

    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for part in value:
            _require_real(part, subject)
    elif isinstance(value, complex) or hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype == object:
            _require_real(array.tolist() if array.ndim else None, subject)
        # np.linalg.eig may leave a rounding error there, even for a symmetric matrix.
        elif np.iscomplexobj(array) and not np.allclose(array.imag, 0, atol=1e-6):
            message = f"{subject} complex numbers, where real ones are expected."
            raise _Stop(Verdict("incorrect", message))


def _describe(name: str, function: Any, error: BaseException) -> str:
    message = f"{name} raised {type(error).__name__}: {error}"
    file = getattr(getattr(function, "__code__", None), "co_filename", None)
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
    ]
    if frames:
        message += f"\nLine {frames[-1].lineno}: {frames[-1].line}"
    if "converted to Python scalars" in str(error):
        message += "\nThe math module takes one number at a time. NumPy's functions take arrays."
    if "'NoneType'" in str(error) or "'ellipsis'" in str(error):
        message += "\nDoes it use something from an earlier exercise that is not filled in yet?"
    return message
