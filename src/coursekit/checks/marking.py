"""The vocabulary that checks are written in. It needs only NumPy."""

import copy
import pickle
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .runner import Uncopied, call_if_defined, exercise
from .verdict import Incorrect

__all__ = [
    "Array",
    "Function",
    "Incorrect",
    "Uncopied",
    "among",
    "call_if_defined",
    "call_unchanged",
    "close",
    "dot_products",
    "entries",
    "exercise",
    "expect",
    "expect_up_to_sign",
    "forbidding",
    "name_mistake",
    "numbers",
    "parts",
    "remark_on_library",
    "room_for_rounding",
    "without_library",
]

Array = NDArray[Any]
Function = Callable[..., Any]

_CHANGED = (
    "Your function changes an argument. Do not change it in place, as += and /= do. Work on a "
    "copy, or build a new array."
)


def numbers(answer: Any, what: str) -> Array:
    """Read a number, list, array or table as an array of floats."""
    try:
        return np.asarray(answer, dtype=float)
    except (TypeError, ValueError) as error:
        raise Incorrect(
            f"Expected numbers for {what}, but could not read this {type(answer).__name__} as "
            "a number or a rectangular array of them."
        ) from error


def parts(result: Any, *names: str, kind: str = "things") -> tuple[Any, ...]:
    """Read the two to four values that a function returns, as a tuple, a list or an array."""
    found = tuple(result if isinstance(result, tuple | list) else np.atleast_1d(result))
    if len(found) != len(names):
        count = {2: "two", 3: "three", 4: "four"}[len(names)]
        raise Incorrect(f"Return {count} {kind}: {', '.join(names[:-1])}, then {names[-1]}.")
    return found


def entries(answer: Any, keys: Collection[Any], what: str, *, others: bool = False) -> list[Any]:
    """Read the values at `keys` from a dictionary or a Series. `others` allows further keys."""
    found = set(answer.keys()) if hasattr(answer, "keys") else set()
    if not found.issuperset(keys) or (len(found) > len(keys) and not others):
        raise Incorrect(f"{what} should be a dictionary with the keys {list(keys)}.")
    return [answer[key] for key in keys]


def dot_products(feature_map: Function, U: Array, V: Array, name: str) -> Array:
    """The kernel that a feature map gives, which is the same for every right choice of features."""
    of_U, of_V = (numbers(feature_map(points), f"the result of {name}") for points in (U, V))
    for found, points in [(of_U, U), (of_V, V)]:
        if found.ndim != 2 or len(found) != len(points):
            raise Incorrect(
                f"{name} should return a two-dimensional array with one row for each point. "
                f"For {len(points)} points it gave shape {found.shape}."
            )
    if of_U.shape[1] != of_V.shape[1]:
        raise Incorrect(
            "The number of your features changes with the number of points. A point's features "
            "must depend on that point alone."
        )
    return np.asarray(of_U @ of_V.T)


def close(a: ArrayLike, b: ArrayLike, atol: float = 1e-6) -> bool:
    """Equal in shape and, within the tolerance, in value. One number may come in an array."""
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    if a.shape != b.shape and not a.size == b.size == 1:
        return False
    return bool(np.allclose(a, b, rtol=1e-6, atol=atol))


def among(answer: ArrayLike, values: Iterable[Any], atol: float = 1e-6) -> bool:
    """Whether the answer is close to one of the values."""
    return any(close(answer, value, atol) for value in values)


def room_for_rounding(answer: Any, what: str, at_most: float, at_least: float = 0) -> float:
    """A tolerance: how far rounding to the digits that the answer shows can have moved it."""
    found = numbers(answer, what)
    shown = (d for d in range(6) if np.allclose(found, found.round(d), rtol=0, atol=1e-7))
    return max(at_least, min(at_most, 0.51 / 10.0 ** next(shown, 6)))


def name_mistake(mistakes: Mapping[str, Any], matches: Callable[[Any], object]) -> None:
    """Raise the message of the first mistake whose value matches. Values are as in `expect`."""
    for message, wrong in mistakes.items():
        if matches(wrong() if callable(wrong) else wrong):
            raise Incorrect(message)


def expect(
    answer: Any,
    right: ArrayLike,
    what: str,
    mistakes: Mapping[str, Any] | None = None,
    *,
    atol: float = 1e-6,
    decimals: int | None = None,
    hint: str = "",
) -> None:
    """Raise `Incorrect` unless `answer` is close to `right`.

    `mistakes` maps a message to the value that the mistake leads to. Give a costly value as a
    function of no arguments: it is called only for a wrong answer. `hint` ends the message for a
    wrong value that matches none of them. `decimals` admits an answer rounded to so many.
    """
    if decimals is not None:
        atol = 0.6 / 10**decimals
    found = numbers(answer, what)
    if close(found, right, atol):
        return
    name_mistake(mistakes or {}, lambda wrong: close(found, wrong, atol))
    if found.shape != np.shape(right) and not found.size == np.size(right) == 1:
        wanted, got = (f"shape {s}" if s else "one number" for s in (np.shape(right), found.shape))
        raise Incorrect(f"Expected {wanted} for {what}, but got {got}.")
    if not np.isfinite(found).all():
        raise Incorrect(f"There is a NaN or an infinity in {what}. {hint}".strip())
    raise Incorrect(f"Something is off in {what}. {hint}".strip())


def expect_up_to_sign(
    answer: Any, right: Array, what: str, mistakes: Mapping[str, Array], hint: str = ""
) -> None:
    """As `expect`, for columns that come from eigenvectors and so may have either sign."""

    def signed(Z: Array) -> Any:
        if Z.ndim != 2 or not Z.size:
            return Z
        return Z * np.sign(Z[abs(Z).argmax(axis=0), range(Z.shape[1])])

    mistakes = {message: signed(wrong) for message, wrong in mistakes.items()}
    expect(signed(numbers(answer, what)), signed(right), what, mistakes, hint=hint)


def call_unchanged(function: Function, *arguments: Any, message: str = _CHANGED) -> Any:
    """Call a learner's function, and raise `Incorrect` if it changes an argument in place."""
    given = copy.deepcopy(arguments)
    before = pickle.dumps(given)
    result = function(*map(Uncopied, given))
    if pickle.dumps(given) != before:
        raise Incorrect(message)
    return result


@contextmanager
def forbidding(*patterns: str, message: str) -> Iterator[None]:
    """Raise `Incorrect` if the block calls a Python function that the prompt rules out.

    A pattern is matched against `module.qualified_name`, as in `"sklearn.metrics.*"` or
    `"*.decision_function"`. Keep the check's own calls outside the block.
    """
    called = set()

    def note(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            called.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}")

    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(previous)
    if any(fnmatchcase(name, pattern) for name in called for pattern in patterns):
        raise Incorrect(message)


def without_library() -> AbstractContextManager[None]:
    """`forbidding`, for all of scikit-learn."""
    message = "Your function calls scikit-learn. Write it with NumPy, without scikit-learn."
    return forbidding("sklearn.*", message=message)


def remark_on_library(call: Callable[[], object], source: str, pattern: str = "sklearn.*") -> str:
    """For a right answer that may use scikit-learn: if it does, suggest working from `source`."""
    try:
        with forbidding(pattern, message=f"Now try it from {source}, without scikit-learn."):
            call()
    except Incorrect as remark:
        return str(remark)
    return ""
