"""Each explorer, moved as a reader moves it, against models fitted afresh here."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris, make_moons
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.svm import SVC, SVR, OneClassSVM
from support import BIN, ROOT
from support.jupyterlab import jupyterlab, run_cell, wait_for_kernel

from coursekit.checks.pages.c_and_gamma import _moons
from coursekit.checks.pages.kernel_svm import _rings
from coursekit.checks.protocols import breast_cancer


@pytest.fixture
def explore(new_tab, site):
    """Open a page from disk, and set its explorer's sliders by keyboard."""

    def open_at(page, *settings):
        tab = new_tab()
        tab.goto((site / f"book/{page}.html").as_uri())
        explorer = tab.locator(".explorer")
        explorer.scroll_into_view_if_needed()
        tab.wait_for_selector(".explorer.ready")
        for slider, setting in zip(explorer.locator("input").all(), settings, strict=True):
            slider.press("Home")
            for _ in range(slider.get_attribute("data-labels").split("|").index(setting)):
                slider.press("ArrowRight")
            expect(slider).to_have_attribute("aria-valuetext", setting)
        return explorer.locator(".live")

    return open_at


def positions(live, layer):
    places = live.locator(f".{layer}_marks path").evaluate_all(
        "(marks) => marks.map((mark) => mark.getAttribute('transform'))"
    )
    return np.array([re.findall(r"-?[\d.]+", place)[:2] for place in places], dtype=float)


def assert_shows(live, model, X):
    """The rings stand on the support vectors, and the outline where the score is zero."""
    expect(live).to_contain_text(f"{len(model.support_)} support vectors")
    # Sorted on each axis, since the marks come in no fixed order. Pixels count downwards.
    rings, support = np.sort(positions(live, "support"), 0), np.sort(X[model.support_], 0)
    rings[:, 1] = rings[::-1, 1].copy()
    to_data = [np.polynomial.Polynomial.fit(rings[:, n], support[:, n], 1) for n in (0, 1)]
    assert np.column_stack([to_data[n](rings[:, n]) for n in (0, 1)]) == pytest.approx(
        support, abs=0.01
    )
    outline = live.locator(".region_marks path").get_attribute("d")
    pixels = np.array(re.findall(r"-?[\d.]+", outline), dtype=float).reshape(-1, 2)
    pixels = pixels[((pixels > 0) & (pixels < 260)).all(axis=1)]
    assert len(pixels) > 20
    scores = model.decision_function(np.column_stack([to_data[n](pixels[:, n]) for n in (0, 1)]))
    assert abs(scores).max() < 0.05 * abs(model.decision_function(X)).max()


def test_threshold(explore):
    data = breast_cancer()
    X = data.X_train[:, [1, 4]]
    X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    p = LogisticRegression().fit(X, data.y_train).predict_proba(X)[:, 1]
    tn, fp, fn, tp = confusion_matrix(data.y_train, p >= 0.3).ravel()
    live = explore("scores/logistic-regression", "0.3", "5")
    for text in [f"TN {tn}", f"TP {tp}", f"recall {tp / (tp + fn):.3f}", f"= {5 * fn + fp}"]:
        expect(live).to_contain_text(text)


def clouds():
    y = np.repeat([-1, 1], 30)
    return np.random.default_rng(42).normal(size=(60, 2)) + y[:, None], y


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_smo_steps(explore):
    X, y = clouds()
    model = SVC(kernel="linear", max_iter=7, tol=1e-8).fit(X, y)
    assert_shows(explore("margins/dual-problem", "7"), model, X)


def test_epsilon_tube(explore):
    rng = np.random.default_rng(42)
    hours = np.sort(np.concatenate([rng.uniform(0, 4, 25), rng.uniform(6, 9, 15)]))
    X, y = hours[:, None], 10 + 2 * np.sin(hours) + rng.normal(0, 0.4, 40)
    model = SVR(gamma=0.5, epsilon=0.5, C=1, tol=1e-8).fit(X, y)
    live = explore("beyond/kernel-regression", "0.5", "1")
    expect(live).to_contain_text(f"largest residual {abs(y - model.predict(X)).max():.2f}")
    assert len(positions(live, "support")) == len(model.support_)


def test_soft_margin(explore):
    X, y = clouds()
    model = SVC(kernel="linear", C=0.5, tol=1e-8).fit(X, y)
    live = explore("margins/linear-svm", "0.5")
    assert_shows(live, model, X)
    expect(live).to_contain_text(f"width {2 / np.linalg.norm(model.coef_):.2f}")


def test_c_and_gamma(explore):
    data = _moons()
    model = SVC(C=30, gamma=0.3, tol=1e-8).fit(data.X_train, data.y_train)
    live = explore("kernels/c-and-gamma", "30", "0.3")
    assert_shows(live, model, data.X_train)
    expect(live).to_contain_text(f"validation {1 - model.score(data.X_val, data.y_val):.3f}")


def test_edge_on_the_height_of_each_lifted_point_is_its_score(explore):
    X, _, y, _ = _rings()
    scores = SVC(kernel="poly", degree=2, gamma=1, C=10, tol=1e-8).fit(X, y).decision_function(X)
    live = explore("kernels/kernel-svm", "90°")
    expect(live).to_contain_text("turn = 90°")
    below_plane = positions(live, "points")[:, 1] - 130
    assert below_plane / below_plane.std() == pytest.approx(scores / scores.std(), abs=0.01)


def test_kernel_mixer(explore):
    iris = load_iris()
    X, middle = iris.data[:, :2], iris.data[:, :2].mean(axis=0)

    def kernel(U, V):
        return (1 + (U - middle) @ (V - middle).T) * (1 + 0.3 * rbf_kernel(U, V, 2))

    model = SVC(kernel=kernel, tol=1e-8).fit(X, iris.target == 1)
    live = explore("kernels/composing-kernels", "product", "1", "0.3")
    expect(live).to_contain_text(f"training accuracy {model.score(X, iris.target == 1):.2f}")


def test_one_class(explore):
    X = (np.random.default_rng(43).normal([3, 3], [0.25, 0.25], (100, 2)) - 3) / 0.25
    model = OneClassSVM(nu=0.3, gamma=0.3, tol=1e-8).fit(X)
    assert_shows(explore("beyond/novelty-detection", "0.3", "0.3"), model, X)


def test_leave_one_out(explore):
    X, y = clouds()
    model = SVC(kernel="linear", C=10, tol=1e-8).fit(X, y)
    live = explore("margins/why-margins-work", "10")
    assert_shows(live, model, X)
    mistakes = sum(cross_val_score(model, X, y, cv=LeaveOneOut()) == 0)
    expect(live).to_contain_text(f"{mistakes} leave-one-out mistakes")


def test_norm_and_slope(explore):
    X, y = make_moons(80, noise=0.3, random_state=42)
    model = SVC(gamma=2, tol=1e-8).fit(X, y)
    live = explore("kernels/function-spaces", "1")
    assert_shows(live, model, X)
    squared = model.dual_coef_ @ (model.decision_function(X[model.support_]) - model.intercept_)
    expect(live).to_contain_text(f"norm {squared.item() ** 0.5:.1f}")


def test_posterior(explore):
    rng = np.random.default_rng(42)
    X = np.sort(np.append(rng.uniform(0, 6, 24), rng.uniform(8, 10, 8)))[:, None]
    y = 1.2 * np.sin(X[:, 0] / 2) + 0.5 * np.sin(4 * X[:, 0]) + 0.15 * rng.normal(size=32)
    model = GaussianProcessRegressor(RBF(0.5) + WhiteKernel(0.15**2), optimizer=None).fit(X, y)
    live = explore("beyond/gaussian-processes", "0.5", "0.15")
    expect(live).to_contain_text(f"likelihood {model.log_marginal_likelihood_value_:.1f}")
    dots = positions(live, "points")
    to_x, to_y = (
        np.polynomial.Polynomial.fit(dots[:, n], v, 1) for n, v in enumerate([X[:, 0], y])
    )
    band = np.array(
        re.findall(r"-?[\d.]+", live.locator(".band_marks path").get_attribute("d")), float
    )
    mean, sd = model.predict(to_x(band[::2])[:, None], return_std=True)
    assert abs(to_y(band[1::2]) - mean) == pytest.approx(1.96 * sd, abs=0.03)


def test_on_a_phone_the_runtime_waits_until_reached_moves_nothing_and_obeys_touch(
    new_tab, site_url
):
    tab, requested = new_tab(width=360, has_touch=True), []
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(f"{site_url}book/scores/logistic-regression.html", wait_until="networkidle")
    assert not any("_explorers" in url for url in requested)
    explorer = tab.locator(".explorer")
    height = explorer.bounding_box()["height"]
    explorer.scroll_into_view_if_needed()
    tab.wait_for_selector(".explorer.ready")
    assert explorer.bounding_box()["height"] == pytest.approx(height, abs=1)
    assert explorer.locator(".live svg").bounding_box()["width"] < 360
    explorer.locator("input").first.tap(position={"x": 2, "y": 15})
    expect(explorer.locator(".spoken")).to_contain_text("threshold = 0, ")
    assert all(url.startswith(site_url) for url in requested)


def test_without_javascript_there_is_a_picture_and_no_dead_slider(new_tab, site_url):
    tab = new_tab(java_script_enabled=False)
    tab.goto(f"{site_url}book/margins/linear-svm.html")
    expect(tab.locator(".explorer input")).to_be_hidden()
    assert tab.locator(".explorer img").evaluate(
        "(image) => image.decode().then(() => image.width)"
    )


def test_jupyterlab_draws_an_explorer_whose_control_shows_values(chromium, tmp_path):
    student = ROOT / "notebooks/student/margins/linear-svm.ipynb"
    (tmp_path / student.name).write_bytes(student.read_bytes())
    with jupyterlab(BIN, tmp_path, tmp_path / "jupyter") as address:
        tab = chromium.new_page()
        tab.goto(address(f"lab/tree/{student.name}"))
        wait_for_kernel(tab)
        for text in ["import numpy", "y = np.repeat([-1, 1], 30)"]:
            run_cell(tab, text)
        output = run_cell(tab, "explorers.boundaries")
        chart = output.locator("canvas").element_handle()
        before = chart.evaluate("(canvas) => canvas.toDataURL()")
        output.get_by_label("100").check()
        changed = "([canvas, before]) => canvas.toDataURL() != before"
        tab.wait_for_function(changed, arg=[chart, before])
