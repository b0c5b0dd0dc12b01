import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.contour import ContourSet
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, OneClassSVM
from support.own_data import CONTAINERS, LABELLINGS, UNITS

from coursekit import plots
from coursekit.svm import ChunkedSVC

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error:.*ignored in favor")
X, Y = make_blobs(60, centers=3, cluster_std=2, random_state=0)


@pytest.fixture(autouse=True)
def figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def contours(ax):
    return [artist for artist in ax.collections if isinstance(artist, ContourSet)]


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), SVC()),
        SVC(kernel=lambda U, V: (U @ V.T + 1) ** 2),
        GridSearchCV(SVC(), {"C": [1, 10]}),
        ChunkedSVC(),
    ],
)
def test_lines_and_rings_stand_where_the_model_says(model):
    model.fit(X, Y == 0)
    ax = plots.decision_regions(model, X, Y == 0, margins=True, support=True)
    for drawn in contours(ax)[1:]:
        for level, path in zip(drawn.levels, drawn.get_paths(), strict=True):
            assert model.decision_function(path.vertices) == pytest.approx(level, abs=0.03)
    [rings] = [c.get_offsets() for c in ax.collections if c.get_label() == "support vector"]
    inside = X[np.where(Y == 0, 1, -1) * model.decision_function(X) < 0.99]
    assert len(rings) < len(X) and set(map(tuple, inside)) <= set(map(tuple, rings))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_model_without_scores_gets_a_region_for_each_named_class(classes):
    labels, table = np.array(["a", "b", "c"])[Y % classes], pd.DataFrame(X, columns=["u", "v"])
    ax = plots.decision_regions(KNeighborsClassifier().fit(table, labels), table, labels)
    [regions] = contours(ax)
    assert [len(path.vertices) > 0 for path in regions.get_paths()] == [True] * classes


def test_support_vectors_are_not_guessed_from_other_points():
    with pytest.raises(ValueError, match="60 training points"):
        plots.decision_regions(SVC().fit(X, Y), X[:50], Y[:50], support=True)


@pytest.mark.parametrize("count", [1, 4, 7])
def test_a_gallery_has_one_panel_for_each_model(count):
    models = {f"model {n}": OneClassSVM().fit(X) for n in range(count)}
    assert [ax.get_title() for ax in plots.gallery(models, X).axes] == list(models)


def test_every_tie_for_best_is_marked():
    table = pd.DataFrame([[0.1 + 0.2, 0.5], [0.3, 0.4]])
    assert len(plots.grid_heatmap(table, label="error", lower_is_better=True).patches) == 2
    ax = plots.error_curves([1, 10, 100], [0.3, 0.2, 0], [0.3, 0.4, 0.1 + 0.2], name="C")
    assert ax.lines[-1].get_xdata().tolist() == [1, 100]


def test_the_digit_gallery_wraps_and_keeps_each_image_upright():
    images = np.arange(3 * 784).reshape(3, 784)
    sheet = plots.digit_gallery(images, columns=2).images[0].get_array()
    assert np.array_equal(sheet[28:, :28], images[2].reshape(28, 28))


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.tuples(UNITS, UNITS), LABELLINGS, CONTAINERS, st.booleans())
def test_each_point_stands_on_its_own_colour_in_any_units(units, names, wrap, lacks_first):
    codes = np.arange(len(names)).repeat(2)
    points = (np.c_[codes % 4, codes // 4] + np.tile([[0, 0], [0.1, 0.1]], (len(names), 1))) * units
    labels = np.array(names)[codes]
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(wrap(points), labels)
    points, labels = points[2 * lacks_first :], labels[2 * lacks_first :]
    ax = plots.decision_regions(model, wrap(points), labels.tolist())
    assert np.diff([ax.get_xlim(), ax.get_ylim()]).ravel() == pytest.approx(
        1.14 * np.ptp(points, 0)
    )
    regions, *dots = ax.collections
    assert [dot.get_label() for dot in dots] == list(map(str, names[lacks_first:]))
    assert len({tuple(dot.get_facecolor()[0]) for dot in dots}) == len(dots)
    for dot in dots:
        under = [path.contains_point(dot.get_offsets()[0]) for path in regions.get_paths()]
        assert regions.get_facecolor()[under.index(True), :3] == pytest.approx(
            dot.get_facecolor()[0, :3]
        )
    plt.close("all")


HOLED = np.where(np.arange(60)[:, None] == 7, np.nan, X)


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: plots.scatter_classes(X, Y, class_names=["a", "b"]), "2 names.*3 classes"),
        (lambda: plots.scatter_classes(HOLED, Y), "missing.*position 7"),
        (lambda: plots.scatter_classes(pd.DataFrame(HOLED).convert_dtypes(), Y), "position 7"),
        (lambda: plots.scatter_classes(X, ["a"] * 59 + [np.nan]), "missing.*position 59"),
        (lambda: plots.scatter_classes(X, Y[:5]), "y of shape"),
        (lambda: plots.decision_regions(SVC().fit(X, Y), X, Y.astype(str)), "model's classes"),
        (lambda: plots.decision_regions(SVC().fit(X, Y), X[::-1], Y, support=True), "same order"),
        (lambda: plots.error_curves([1, 2], [0], [0, 0], name="C"), "for each setting"),
        (lambda: plots.grid_heatmap(pd.DataFrame([[np.nan]]), label="a"), "missing"),
        (lambda: plots.digit_gallery(np.full((1, 784), np.nan)), "missing"),
    ],
)
def test_what_cannot_be_drawn_rightly_is_refused_with_its_cause(draw, cause):
    with pytest.raises(ValueError, match=cause):
        draw()


def test_labels_are_shown_as_text_and_a_class_keeps_its_name_when_another_is_absent():
    ax = plots.scatter_classes(X, np.array(["_low", "$5-$9", "$^$"])[Y])
    ax.figure.canvas.draw()
    assert len(ax.get_legend().texts) == 3
    ax = plots.scatter_classes(X, np.ones(60, int), class_names=["benign", "malignant"])
    assert [dots.get_label() for dots in ax.collections] == ["malignant"]


@pytest.mark.parametrize("unit", [1e-12, 1, 1e18])
def test_error_curves_sort_their_settings_show_zero_and_find_the_best_in_any_unit(unit):
    ax = plots.error_curves([10, 0, 0.1], np.zeros(3), np.array([2, 1, 3]) * unit, name="λ")
    assert ax.lines[1].get_xydata().tolist() == [[0, unit], [0.1, 3 * unit], [10, 2 * unit]]
    assert ax.get_xlim()[0] < 0 and ax.lines[-1].get_xdata().tolist() == [0]
    ax = plots.grid_heatmap(pd.DataFrame([[unit, np.nan, 2 * unit]]), label="score")
    assert [float(text.get_text()) for text in ax.texts[::2]] == [unit, 2 * unit]
    assert len(ax.patches) == 1
