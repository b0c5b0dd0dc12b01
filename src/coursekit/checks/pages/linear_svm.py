from functools import cache
from typing import Any

import numpy as np

from ..marking import Array, Function, Incorrect, close, exercise, expect, numbers
from ..protocols import clouds, hold_out, require_fitted, svm


def _probe(width: int) -> tuple[Array, Array, Array, float]:
    """X, y, w, b, with points outside the margin, inside it and misclassified."""
    rng = np.random.default_rng(0)
    X, w, b = rng.normal(size=(11, width)), rng.normal(size=width), 0.7
    margins = np.linspace(-1.3, 2.4, 11)
    y = np.resize([1, -1, 1], 11)
    return X + np.outer(y * margins - X @ w - b, w) / (w @ w), y, w, b


def _svc(X: Array, y: Array, class_weight: str | None = None) -> Any:
    return svm(kernel="linear", tol=1e-8, class_weight=class_weight).fit(X, y)


def _line(model: Any, name: str = "the model") -> Array:
    """The weights of a fitted linear model, followed by its bias."""
    require_fitted(model, name, "model")
    if not hasattr(model, "coef_"):
        raise Incorrect(f'{name} has no weights. Use kernel="linear", and no pipeline.')
    return np.append(model.coef_, model.intercept_)


def _submitted_line(model: Any, name: str, kind: str, rows: int) -> Array:
    """Different models can have the same line, so look at how this one was fitted too."""
    line = _line(model, name)
    if kind not in [parent.__name__ for parent in type(model).__mro__]:
        raise Incorrect(f"{name} should be a fitted {kind}, but it is a {type(model).__name__}.")
    if model.C != 1:
        raise Incorrect(f"{name} has C = {model.C}. The exercise asks for C = 1.")
    if kind == "SVC" and model.shape_fit_[0] != rows:
        raise Incorrect(
            f"{name} was fitted on {model.shape_fit_[0]} points. Read again which rows it needs."
        )
    return line


@exercise("linear-svm/margins")
def _margins(geometric_margins: Function) -> None:
    for width in (2, 3, 1, 7):
        X, y, w, b = _probe(width)
        signed, length = y * (X @ w + b), np.linalg.norm(w)
        right = signed / length
        mistakes = {
            "These are functional margins. A distance must not depend on the scale of w.": signed,
            "You divided by the squared norm of w.": right / length,
            "Use the label: the sign must show whether a point is classified correctly.": y * right,
            "A misclassified point must have a negative geometric margin.": abs(right),
            "The bias is missing from the score.": y * (X @ w) / length,
            "The norm of w does not include the bias.": signed / np.hypot(length, b),
            "Return the margin of every point, not just the smallest.": right.min(),
        }
        expect(geometric_margins(X, y, w, b), right, "the geometric margins", mistakes)


@exercise("linear-svm/by-hand")
def _by_hand(w_hand: Any, b_hand: Any) -> None:
    w, b = numbers(w_hand, "w_hand"), numbers(b_hand, "b_hand")
    if w.size != 1 or b.size != 1 or not np.isfinite(w + b).all():
        raise Incorrect("w_hand and b_hand should each be one finite number.")
    x, y = np.array([1, 3, 8, 10]), np.array([-1, -1, 1, 1])
    signed = y * (w.item() * x + b.item())
    if signed.min() <= 0:
        raise Incorrect(f"Your w and b do not classify x = {x[signed.argmin()]} correctly.")
    if signed.min() < 1 - 1e-3:
        raise Incorrect(f"x = {x[signed.argmin()]} lies inside your margin. Check its constraint.")
    if max(signed[y == label].min() for label in (-1, 1)) > 1 + 1e-3:
        raise Incorrect("Every constraint holds, but a smaller w can satisfy them too.")


@exercise("linear-svm/objective")
def _objective(objective: Function) -> None:
    for width, C in [(2, 3.0), (3, 0.2), (1, 1.0)]:
        X, y, w, b = _probe(width)
        shortfall, penalty = 1 - y * (X @ w + b), w @ w / 2
        slack = np.maximum(0, shortfall)
        loss = C * slack.sum()
        mistakes = {
            "This form uses the total slack, not the mean.": penalty + loss / len(y),
            "The L2 penalty has a factor of one half.": 2 * penalty + loss,
            "The L2 penalty uses the squared norm of w.": np.linalg.norm(w) / 2 + loss,
            "The bias is not penalised.": penalty + b**2 / 2 + loss,
            "C multiplies the total slack, not the L2 penalty.": C * penalty + slack.sum(),
            "Slack cannot be negative.": penalty + C * shortfall.sum(),
            "A correctly classified point inside the margin has slack too.": (
                penalty + C * slack[slack > 1].sum()
            ),
            "The corner of the hinge loss is at a functional margin of 1, not 0.": (
                penalty + C * np.maximum(0, shortfall - 1).sum()
            ),
        }
        expect(objective(X, y, w, b, C), penalty + loss, "the objective", mistakes)


def _loss_slope(X: Array, y: Array, counted: Array) -> Array:
    """The slope of the mean hinge loss for w and then b, if these points have slack."""
    return np.asarray(-(y * counted) @ np.c_[X, np.ones(len(y))] / len(y))


@exercise("linear-svm/subgradient")
def _subgradient(subgradient: Function) -> None:
    def ask(X: Array, y: Array, w: Array, b: float, lam: float) -> Array:
        pair = subgradient(X, y, w, b, lam)
        if not isinstance(pair, tuple | list) or [np.size(p) for p in pair] != [len(w), 1]:
            raise Incorrect("Return a pair: an array shaped like w, then one number for b.")
        return np.append(numbers(pair[0], "grad_w"), numbers(pair[1], "grad_b"))

    for width, lam in [(2, 0.3), (3, 0.07)]:
        X, y, w, b = _probe(width)
        signed = y * (X @ w + b)
        loss, penalty = _loss_slope(X, y, signed < 1), np.append(2 * lam * w, 0)
        right = loss + penalty
        mistakes = {
            "That is the negative of the subgradient. Return the subgradient itself.": -right,
            "The hinge loss falls as the functional margin rises. Check its sign.": penalty - loss,
            "J has the mean loss, but you summed.": penalty + len(y) * loss,
            "Average over all n points, even those with no loss.": (
                penalty + loss / np.mean(signed < 1)
            ),
            "The derivative of the squared norm is missing a factor.": loss + penalty / 2,
            "The gradient of the L2 penalty is missing.": loss,
            "The bias is not penalised.": loss + 2 * lam * np.append(w, b),
            "Correctly classified points inside the margin contribute too.": (
                penalty + _loss_slope(X, y, signed < 0)
            ),
        }
        expect(ask(X, y, w, b, lam), right, "the subgradient", mistakes)

    # Small whole numbers, so that every functional margin is exactly 1 however it is computed.
    X, y, w = np.array([[1.0, 2], [1, 0], [-1, 1]]), np.array([1, 1, -1]), np.array([1.0, 0])
    penalty = np.append(2 * lam * w, 0)
    at_corner = {
        "That is a subgradient, but use the slope 0 at a functional margin of exactly 1.": (
            penalty + _loss_slope(X, y, np.ones(3))
        )
    }
    expect(ask(X, y, w, 0.0, lam), penalty, "the subgradient when no point has slack", at_corner)


def _descend(X: Array, y: Array, lam: float, rates: Array, w_first: bool = False) -> Array:
    path = [np.zeros(X.shape[1] + 1)]
    for rate in rates:
        w, b = path[-1][:-1], path[-1][-1]
        slope = _loss_slope(X, y, y * (X @ w + b) < 1) + np.append(2 * lam * w, 0)
        if w_first:
            moved = w - rate * slope[:-1]
            slope[-1] = _loss_slope(X, y, y * (X @ moved + b) < 1)[-1]
        path.append(path[-1] - rate * slope)
    return np.array(path[1:])


@exercise("linear-svm/train")
def _train(train: Function, lam: Any) -> None:
    for width, steps, weight in [(2, 12, 0.05), (3, 7, 0.2)]:
        X, y, _, _ = _probe(width)
        t = np.arange(1, steps + 1)
        right = _descend(X, y, weight, t**-0.5)
        from_zero = np.vstack([np.zeros(width + 1), right])
        mistakes = {
            "You add the subgradient. Subtract it.": _descend(X, y, weight, -(t**-0.5)),
            "The learning rate must decrease at each step.": _descend(X, y, weight, np.ones(steps)),
            "Your learning rate is 1/t, which decreases too fast.": _descend(X, y, weight, 1 / t),
            "Record each row after its step, not before.": from_zero[:-1],
            "Do not include the starting point.": from_zero,
            "In each row, b comes last.": np.roll(right, 1, axis=1),
            "Every row is the last one. Record a copy of an array that you change in place.": (
                np.tile(right[-1], (steps, 1))
            ),
            "Compute both parts of the subgradient before you change w.": (
                _descend(X, y, weight, t**-0.5, w_first=True)
            ),
        }
        hint = "Does subgradient pass its check? Start at zero, and count t from 1."
        expect(train(X, y, weight, steps), right, "the result of train", mistakes, hint=hint)
    n = len(clouds()[1])
    weights = {
        "λ is not C or 1/C. It belongs to the form with the mean loss, so it depends on n.": 1,
        "λ belongs to the form with the mean loss, so it depends on n.": 1 / 2,
        "In the form with C, the L2 penalty has a factor of one half. Include it in lam.": 1 / n,
    }
    expect(lam, 1 / (2 * n), "lam", weights, atol=5e-5)


@exercise("linear-svm/delete")
def _delete(only_support: Any, without_worst: Any) -> None:
    X, y = clouds()
    svc = _svc(X, y)
    worst = (y * svc.decision_function(X)).argmin()
    found = _submitted_line(only_support, "only_support", "SVC", len(svc.support_))
    hint = "Take the same rows of X and of y, and use no class weights."
    expect(found, _line(svc), "the w and b of only_support", atol=0.01, hint=hint)
    mistakes = {
        "without_worst is almost the same as svc. Check which point you deleted: does a large "
        "slack mean a large functional margin, or a small one?": _line(svc)
    }
    found = _submitted_line(without_worst, "without_worst", "SVC", len(y) - 1)
    right = _line(_svc(np.delete(X, worst, axis=0), np.delete(y, worst)))
    hint = "Compute every slack under svc, and delete the same row from X and from y."
    expect(found, right, "the w and b of without_worst", mistakes, atol=0.01, hint=hint)


@cache
def _absorbed(shift: float) -> Array:
    from sklearn.svm import LinearSVC

    X, y = clouds()
    model = LinearSVC(loss="hinge", fit_intercept=False, max_iter=10**6, tol=1e-6, random_state=42)
    return _line(model.fit(np.c_[X + shift, np.ones(len(y))], y))


@exercise("linear-svm/ones")
def _ones(free_bias: Any, absorbed_bias: Any) -> None:
    X, y = clouds()
    unmoved = "{} was fitted on X. Keep the model fitted on X_far under this name."
    found, right = _submitted_line(free_bias, "free_bias", "SVC", len(y)), _line(_svc(X + 10, y))
    on_X = {unmoved.format("free_bias"): lambda: _line(_svc(X, y))}
    hint = "Fit a linear SVC with C=1 on X_far, with no extra column."
    expect(found, right, "the w and b of free_bias", on_X, atol=0.05, hint=hint)
    found = _submitted_line(absorbed_bias, "absorbed_bias", "LinearSVC", len(y))
    if absorbed_bias.coef_.size != 3:
        raise Incorrect("absorbed_bias needs three columns: those of X_far, then the ones.")
    if getattr(absorbed_bias, "fit_intercept", True):
        raise Incorrect("absorbed_bias has a second bias of its own. Look at fit_intercept.")
    if absorbed_bias.loss != "hinge":
        raise Incorrect("LinearSVC uses the squared hinge loss unless you set loss.")
    mistakes = {
        unmoved.format("absorbed_bias"): lambda: _absorbed(0),
        "The column of ones comes last.": _absorbed(10)[[2, 0, 1, 3]],
    }
    hint = "Use the arguments that the exercise gives, and X_far with a column of ones."
    expect(found, _absorbed(10), "the weights of absorbed_bias", mistakes, atol=0.02, hint=hint)


@cache
def _confusions(class_weight: str | None) -> tuple[Array, Array]:
    """On the validation set, and on the training set."""
    from sklearn.metrics import confusion_matrix

    X_train, X_val, y_train, y_val = hold_out(*clouds(1900, 100), 0.5)
    model = _svc(X_train, y_train, class_weight=class_weight)
    return (
        confusion_matrix(y_val, model.predict(X_val)),
        confusion_matrix(y_train, model.predict(X_train)),
    )


@exercise("linear-svm/class-weight")
def _class_weight(plain_confusion: Any, balanced_confusion: Any) -> None:
    for name, answer, weight, other in [
        ("plain_confusion", plain_confusion, None, "balanced"),
        ("balanced_confusion", balanced_confusion, "balanced", None),
    ]:
        right, on_training = _confusions(weight)
        mistakes = {
            f"In {name}, rows should be the true classes: y_val comes first.": right.T,
            f"In {name}, the class −1 should come first.": right[::-1, ::-1],
            f"{name} was counted on the training set.": on_training,
            f"{name} belongs to the other model. Look at class_weight.": _confusions(other)[0],
        }
        found = numbers(answer, name)
        if found.shape == right.shape and not close(found.sum(), right.sum()):
            raise Incorrect(
                f"The entries of {name} add up to {found.sum():g}, but the validation set has "
                f"{right.sum()} points. Count each point once."
            )
        # No validation point is near enough to the boundary for the solver's tolerance to matter.
        hint = 'Fit on the unscaled training set, with kernel="linear" and C=1.'
        expect(found, right, name, mistakes, hint=hint)
