import resource

import numpy as np
import pandas as pd
import pytest

from coursekit import datasets


def test_a_submission_counts_from_one(tmp_path):
    datasets.write_submission([7.0, 0.0], tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_bytes() == b"ImageId,Label\n1,7\n2,0\n"


@pytest.mark.parametrize("labels", [[], [[1, 2]], [1, 10], [1.5], [np.nan], ["=1+1"], ...])
def test_bad_labels_leave_an_earlier_submission_intact(tmp_path, labels):
    (tmp_path / "s.csv").write_text("earlier")
    with pytest.raises(ValueError, match="label"):
        datasets.write_submission(labels, tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text() == "earlier"


def test_a_write_that_runs_out_of_room_leaves_only_the_earlier_submission(tmp_path):
    (tmp_path / "s.csv").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            datasets.write_submission([1] * 28_000, tmp_path / "s.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_the_sample_task_splits_the_bundled_digits_without_overlap():
    folder = datasets.sample_task_folder()
    train, labels = datasets.read_digit_csv(folder / "train.csv")
    test, no_labels = datasets.read_digit_csv(folder / "test.csv")
    assert np.bincount(labels).tolist() == [400] * 10 and no_labels is None
    images = sorted(map(bytes, np.vstack([train, test])))
    assert images == sorted(map(bytes, datasets.load_digit_sample()[0]))


def test_mutag_has_its_published_size():
    graphs, labels = datasets.load_mutag()
    assert (len(graphs), np.sum(labels == 1), np.sum(labels == -1)) == (188, 125, 63)
    assert [sum(len(graph[part]) for graph in graphs) for part in ("nodes", "edges")] == [
        3371,
        3721,
    ]
    assert all(a < b < len(graph["nodes"]) for graph in graphs for a, b in graph["edges"])


@pytest.mark.parametrize("suffix", ["", ".gz", ".zip"])
def test_a_submission_is_compressed_as_its_name_says_and_may_start_at_home(
    tmp_path, monkeypatch, suffix
):
    monkeypatch.setenv("HOME", str(tmp_path))
    datasets.write_submission(pd.Series([7, 0], index=[5, 2]), f"~/s.csv{suffix}")
    assert pd.read_csv(tmp_path / f"s.csv{suffix}").to_numpy().tolist() == [[1, 7], [2, 0]]


def test_a_read_only_submission_is_not_replaced(tmp_path):
    (tmp_path / "s.csv").write_text("earlier")
    (tmp_path / "s.csv").chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        datasets.write_submission([1], tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text() == "earlier"
