import gzip
import hashlib
import shutil
import struct

import numpy as np
import pytest
from support import serve

from coursekit.datasets import fetch_mnist, load_digit_sample, mnist

X, Y = (part[::500] for part in load_digit_sample())
IMAGES = "train-images-idx3-ubyte.gz"


@pytest.fixture(autouse=True)
def mirrors(tmp_path, monkeypatch):
    """Two mirrors on loopback, each holding a ten-image MNIST."""
    files = {}
    for prefix, rows in [("train", slice(7)), ("t10k", slice(7, 10))]:
        count = len(Y[rows])
        images = struct.pack(">4I", 2051, count, 28, 28) + X[rows].tobytes()
        labels = struct.pack(">2I", 2049, count) + bytes(Y[rows].tolist())
        files[f"{prefix}-images-idx3-ubyte.gz"] = gzip.compress(images)
        files[f"{prefix}-labels-idx1-ubyte.gz"] = gzip.compress(labels)
    folders = [tmp_path / "first", tmp_path / "second"]
    for folder in folders:
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
    monkeypatch.setattr(
        mnist, "SHA256", {n: hashlib.sha256(c).hexdigest() for n, c in files.items()}
    )
    with serve(tmp_path) as url:
        monkeypatch.setattr(mnist, "MIRRORS", [f"{url}/{folder.name}/" for folder in folders])
        yield folders


def assert_is_the_data(fetched):
    (X_train, y_train), (X_test, y_test) = fetched
    assert np.array_equal(X_train, X[:7]) and np.array_equal(X_test, X[7:])
    assert [*y_train, *y_test] == Y.tolist() and X_train.dtype == np.uint8


def test_it_downloads_once_with_progress_and_then_needs_no_mirror(tmp_path, mirrors, capsys):
    assert_is_the_data(fetch_mnist(tmp_path / "home"))
    assert "100%" in capsys.readouterr().err
    for folder in mirrors:
        shutil.rmtree(folder)
    assert_is_the_data(fetch_mnist(tmp_path / "home"))


@pytest.mark.parametrize("spoil", [lambda good: good[:-9], lambda good: b"<html>Sorry</html>"])
def test_a_bad_download_is_never_kept_and_the_second_mirror_is_tried(tmp_path, mirrors, spoil):
    bad = spoil((mirrors[0] / IMAGES).read_bytes())
    (mirrors[0] / IMAGES).write_bytes(bad)
    assert_is_the_data(fetch_mnist(tmp_path / "home"))
    (mirrors[1] / IMAGES).write_bytes(bad)
    with pytest.raises(OSError, match="something other than the original"):
        fetch_mnist(tmp_path / "other")
    assert list((tmp_path / "other").iterdir()) == []


def test_offline_it_says_which_files_to_put_where(tmp_path, mirrors, monkeypatch):
    with serve(tmp_path) as closed:
        monkeypatch.setattr(mnist, "MIRRORS", [f"{closed}/"])
    (mirrors[0] / IMAGES).write_bytes(b"half a download")
    with pytest.raises(OSError, match=r"incomplete.*ConnectionError") as refusal:
        fetch_mnist(mirrors[0])
    assert all(text in str(refusal.value) for text in [str(mirrors[0]), *mnist.SHA256])


def test_a_folder_that_cannot_be_written_is_named_and_the_mirrors_are_not_blamed(tmp_path):
    (tmp_path / "a file").touch()
    with pytest.raises(OSError, match=r"Cannot write.*a file.*data_home") as refusal:
        fetch_mnist(tmp_path / "a file/home")
    assert "online" not in str(refusal.value)
