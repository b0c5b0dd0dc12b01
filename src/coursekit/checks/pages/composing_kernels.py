import math

import numpy as np

from .. import marking
from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers
from ..mathematics import rbf_gram

_FEATURE_FUNCTIONS = (
    "*.quadratic_features",
    "*.sum_features",
    "*.product_features",
    "*.transform_add",
    "*.transform_multiply",
)


def _two_maps(widths: tuple[int, int]) -> tuple[Array, ...]:
    """U1, U2, V1, V2: the features of five points and of four others, under two maps."""
    rng = np.random.default_rng(0)
    return tuple(rng.normal(size=(rows, width)) for rows in (5, 4) for width in widths)


def _combined_kernel(transform: Function, widths: tuple[int, int], name: str) -> Array:
    U1, U2, V1, V2 = _two_maps(widths)
    U, V = np.c_[U1, U2], np.c_[V1, V2]
    return marking.dot_products(lambda both: transform(*np.hsplit(both, widths[:1])), U, V, name)


@exercise("composing-kernels/add")
def _add(transform_add: Function) -> None:
    # Equal widths come first, so that a plain sum runs and can be named.
    for widths in [(3, 3), (2, 3), (6, 2), (1, 4)]:
        U1, U2, V1, V2 = _two_maps(widths)
        gram = _combined_kernel(transform_add, widths, "transform_add")
        of_U, K1, K2 = numbers(transform_add(U1, U2), "your features"), U1 @ V1.T, U2 @ V2.T
        # However the shorter list was padded, adding keeps the total of each row.
        added = of_U.shape[1] == max(widths) and close(of_U.sum(1), U1.sum(1) + U2.sum(1))
        if added and not close(gram, K1 + K2):
            raise Incorrect(
                "You added the two feature vectors. Expand (a + b)·(a′ + b′): it has cross terms "
                "that belong to neither kernel."
            )
        mistakes = {"These features give the product of the kernels, not their sum.": K1 * K2}
        hint = f"For d₁ = {widths[0]} and d₂ = {widths[1]}, they should equal k₁ + k₂."
        expect(gram, K1 + K2, "the dot products of your features", mistakes, hint=hint)


@exercise("composing-kernels/multiply")
def _multiply(transform_multiply: Function) -> None:
    # Equal widths come first, so that an elementwise product runs and can be named.
    for widths in [(3, 3), (2, 3), (6, 2), (1, 4)]:
        U1, U2, V1, V2 = _two_maps(widths)
        answer = numbers(transform_multiply(U1, U2), "the result of transform_multiply")
        if answer.shape == (len(U1) ** 2, widths[0] * widths[1]):
            raise Incorrect(
                f"{len(U1)} points gave {len(answer)} rows. Did you apply np.kron to the whole "
                "arrays? It combines every row with every other row, but a point's features must "
                "depend on that point alone."
            )
        gram = _combined_kernel(transform_multiply, widths, "transform_multiply")
        K1, K2 = U1 @ V1.T, U2 @ V2.T
        mistakes = {"These features give the sum of the kernels, not their product.": K1 + K2}
        if widths[0] == widths[1]:
            mistakes[
                "The elementwise product of the features leaves out some terms. Expand "
                "(a·a′)(b·b′), and count its terms."
            ] = (U1 * U2) @ (V1 * V2).T
        hint = f"For d₁ = {widths[0]} and d₂ = {widths[1]}, they should equal k₁ times k₂."
        expect(gram, K1 * K2, "the dot products of your features", mistakes, hint=hint)


def _plane() -> tuple[Array, Array]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(5, 2)), rng.normal(size=(4, 2))


def _routes(
    feature_map: Function, kernel: Function, name: str, right: Array, mistakes: dict[str, Array]
) -> None:
    """`mistakes` has `{}` in each message, for the name of the function that is wrong."""

    def made_in(function: str) -> dict[str, Array]:
        return {message.format(function): wrong for message, wrong in mistakes.items()}

    U, V = _plane()
    map_name, kernel_name = f"{name}_features", f"{name}_kernel"
    gram = marking.dot_products(feature_map, U, V, map_name)
    expect(gram, right, f"the dot products of {map_name}", made_in(map_name))
    independent = (
        f"{kernel_name} calls a feature function. Compute it from the formula, so that it is an "
        "independent test of your features."
    )
    with marking.forbidding(*_FEATURE_FUNCTIONS, message=independent):
        values = kernel(U, V)
    transposed = {f"{kernel_name} is transposed. Rows belong to U and columns to V.": right.T}
    expect(values, right, f"{kernel_name}(U, V)", made_in(kernel_name) | transposed)


@exercise("composing-kernels/sum-routes")
def _sum_routes(sum_features: Function, sum_kernel: Function) -> None:
    U, V = _plane()
    dots = U @ V.T
    mistakes = {
        "The linear term is missing from {}.": dots**2,
        "{} includes a constant term, but the formula has none.": 1 + dots + dots**2,
        "{} leaves out the cross term of (u·v)².": dots + U**2 @ (V**2).T,
    }
    _routes(sum_features, sum_kernel, "sum", dots + dots**2, mistakes)


@exercise("composing-kernels/product-routes")
def _product_routes(product_features: Function, product_kernel: Function) -> None:
    U, V = _plane()
    dots = U @ V.T
    mistakes = {
        "The + 1 of the first factor is missing from {}.": dots**3,
        "In {}, the first factor adds 2 to the dot product, not 1.": (dots + 2) * dots**2,
        "{} adds 1 to each coordinate, which does not add 1 to the dot product.": (
            ((U + 1) @ (V + 1).T) * dots**2
        ),
    }
    _routes(product_features, product_kernel, "product", (dots + 1) * dots**2, mistakes)


@exercise("composing-kernels/gaussian-features")
def _gaussian_features(gaussian_features: Function) -> None:
    rng = np.random.default_rng(0)
    u, v = rng.uniform(-2, 2, 5), rng.uniform(-2, 2, 4)
    weights = np.exp(-(u[:, None] ** 2 + v**2) / 2)
    for terms in (3, 7, 1, 15):
        name = "gaussian_features"
        gram = marking.dot_products(lambda x, n=terms: gaussian_features(x, n), u, v, name)
        if (width := np.shape(gaussian_features(u, terms))[1]) != terms:
            raise Incorrect(f"Expected one column for each term, but terms={terms} gave {width}.")
        factorials = np.array([math.factorial(j) for j in range(terms)], dtype=float)
        powers = np.outer(u, v)[:, :, None] ** np.arange(terms)
        series = powers @ (1 / factorials)
        mistakes = {
            "The factorial enters the dot product twice, once from u and once from v.": (
                weights * (powers @ (1 / factorials**2))
            ),
            "That is the series alone. The weights g(u) and g(v) are missing.": series,
        }
        hint = f"This was with terms={terms}. The series starts at j = 0, and σ is 1."
        expect(gram, weights * series, "the dot products of your features", mistakes, hint=hint)


@exercise("composing-kernels/gram-test")
def _gram_test(passes_gram_test: Function) -> None:
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]

    def with_eigenvalues(*values: float) -> Array:
        K = basis * values @ basis.T
        return np.asarray((K + K.T) / 2)

    good, bad = with_eigenvalues(4, 3, 2, 1), np.array([[1.0, 2], [2, 1]])
    rounded, skew = with_eigenvalues(4, 3, 2, -1e-12), np.triu(np.ones((4, 4)), 1)
    relative = "Is your tolerance relative to the size of the values?"
    stated = "Compare your tolerance with the one in the exercise."
    step = abs(good).max() * skew
    cases = [
        (np.ones((3, 3)) + np.eye(3), True, "a matrix whose eigenvalues are all positive."),
        (good, True, "a valid matrix that has negative entries."),
        (bad, False, "a matrix with positive entries but a negative eigenvalue."),
        (-good, False, "a matrix whose eigenvalues are all negative."),
        (good + skew / 10, False, "a matrix that is not symmetric."),
        (rounded, True, "an eigenvalue that is below 0 only by rounding."),
        (good + 1e-13 * skew, True, "a matrix that is symmetric except for rounding errors."),
        (1e12 * rounded, True, f"a rounding error in a matrix of huge values. {relative}"),
        (1e-12 * bad, False, f"an indefinite matrix of tiny values. {relative}"),
        (1e-12 * (good + skew / 10), False, f"an asymmetric matrix of tiny values. {relative}"),
        (1e12 * (good + 1e-13 * skew), True, f"huge, almost symmetric values. {relative}"),
        (with_eigenvalues(1, 1, 1, -5e-8), False, f"an eigenvalue that is too negative. {stated}"),
        (with_eigenvalues(1, 1, 1, -2e-9), True, f"an eigenvalue within the tolerance. {stated}"),
        (good + 5e-8 * step, False, f"an asymmetry that is too large. {stated}"),
        (good + 2e-9 * step, True, f"an asymmetry within the tolerance. {stated}"),
        (np.zeros((3, 3)), True, "a matrix of zeros, which meets both conditions."),
    ]
    for K, right, description in cases:
        found = passes_gram_test(K)
        if not isinstance(found, bool | np.bool_):
            raise Incorrect(f"Return one True or False, not a {type(found).__name__}.")
        if found != right:
            raise Incorrect(f"Your test {'rejects' if right else 'accepts'} {description}")


def _sepals() -> Array:
    """Lengths and widths in the flowers' range: a kernel need not be valid for negative ones."""
    return np.random.default_rng(0).uniform([4.3, 2], [7.9, 4.4], size=(160, 2))


def _kernel_values(answer: object, rows: int, columns: int) -> Array:
    found = numbers(answer, "my_kernel(U, V)")
    if found.shape != (rows, columns):
        raise Incorrect(
            f"Expected shape {(rows, columns)}, with a row for each point of U and a column for "
            f"each point of V, but got {found.shape}. U and V need not be the same points."
        )
    if not np.isfinite(found).all():
        raise Incorrect(
            "Your kernel gives a NaN or an infinity on sepal measurements. Look for an overflow, "
            "a division by zero or the root of a negative number."
        )
    return found


def _require_mercer(answer: object, where: str) -> bool:
    """Refuse a Gram matrix that is clearly invalid, and say whether it is doubtful."""
    K = numbers(answer, "my_kernel(U, V)")
    # Dividing by the largest value makes every tolerance below independent of the kernel's scale.
    size = abs(K).max() or 1.0
    K = K / size
    is_double = np.asarray(answer).dtype != np.float32
    tolerance = 1e-8 if is_double else 1e-5
    if abs(K - K.T).max() > tolerance:
        raise Incorrect(f"{where}, your Gram matrix is not symmetric: k(u, v) must equal k(v, u).")
    eigenvalues = np.linalg.eigvalsh(K)
    allowed = -tolerance * abs(eigenvalues).max()
    if eigenvalues[0] >= allowed:
        return bool(is_double and eigenvalues[0] < 1e-4 * allowed)
    if abs(K.diagonal()).max() < 1e-5:
        raise Incorrect(
            f"{where}, your function behaves like a distance: it is about 0 between a point and "
            "itself, but not between different points. No dot product does that."
        )
    if K.diagonal().min() < -tolerance:
        raise Incorrect(
            f"{where}, k(x, x) is sometimes negative, but it should be a squared length. Did you "
            "subtract a kernel, or multiply one by a negative number?"
        )
    raise Incorrect(
        f"{where}, your Gram matrix has a negative eigenvalue, {eigenvalues[0] * size:.3g}. So "
        "your function breaks Mercer's condition. Which of your steps is not one of the rules?"
    )


@exercise("composing-kernels/own-kernel")
def _own_kernel(my_kernel: Function) -> str | None:
    points = _sepals()
    answer = my_kernel(points, points)
    K = _kernel_values(answer, len(points), len(points))
    size = abs(K).max() or 1.0

    # Equal sizes come first, so that a function that assumes U is V runs and can be named.
    for rows, columns in [(slice(0, 9), slice(9, 18)), (slice(0, 7), slice(4, 15))]:
        block = K[rows, columns]
        found = _kernel_values(my_kernel(points[rows], points[columns]), *block.shape)
        if not close(found / size, block / size, atol=1e-5):
            raise Incorrect(
                "The value for a pair of points changes with the other rows of U and V. Does your "
                "kernel work only when U is V, or use a mean or standard deviation of its "
                "arguments? Entry (i, j) must depend on U[i] and V[j] alone."
            )

    doubtful = _require_mercer(answer, "On sepal measurements")
    # A function such as tanh is flat over the flowers' range, and shows its fault only elsewhere.
    unit_square = np.random.default_rng(1).uniform(size=(160, 2))
    for side in (3, 1, 0.1, 80):
        # Far from the flowers, a valid kernel may overflow or use a function that is undefined.
        elsewhere = marking.call_if_defined(my_kernel, side * unit_square, side * unit_square)
        if elsewhere is not None and np.isfinite(numbers(elsewhere, "my_kernel(U, V)")).all():
            doubtful |= _require_mercer(elsewhere, f"On measurements between 0 and {side}")
    # A narrow Gaussian factor shrinks a negative eigenvalue towards the rounding errors of valid
    # kernels, however close the points are. So a small one is a reason to warn, but not to refuse.
    if doubtful:
        return (
            "One of your Gram matrices has a negative eigenvalue. It is within the tolerance, but "
            "larger than most rounding errors. Check that each of your steps is one of the rules."
        )

    # Remarks only, because the rules can lead to these: a Gaussian is a product over the columns.
    if np.ptp(K) <= 1e-12 * size:
        return "Your kernel is constant on sepal measurements, so an SVM can learn nothing from it."
    familiar = {"linear": points @ points.T, "gaussian": rbf_gram(points, points, 0.5)}
    for name, given in familiar.items():
        if close(K, given):
            return f"Your kernel equals {name}(U, V). Try also to build one that is new."
    return None
