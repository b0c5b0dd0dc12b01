import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursekit.datasets import digit_csv, load_digit_sample, read_digit_csv, text_files

X, Y = (part[::400] for part in load_digit_sample())
TABLE = pd.DataFrame(X).add_prefix("pixel").astype(int)
TABLE.insert(0, "label", Y)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path, monkeypatch):
    # Small batches, so that these small files cross batch boundaries too.
    monkeypatch.setattr(digit_csv, "_BATCH_ROWS", 5)

    def read_text(content, name="train.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_digit_csv(tmp_path / name)

    return read_text


def with_cell(value, row=8, column=3):
    rows = [line.split(",") for line in CLEAN.splitlines()]
    rows[row - 1][column - 1] = value
    return "\n".join(map(",".join, rows))


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "upper-case padded header": HEADER.upper().replace(",", " , ") + "\n" + BODY,
    "padded cells": CLEAN.replace(",", " , "),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n" + "," * 784 + "\n"),
    "title": "Digits; batch 2, cleaned\n2027\n\n" + CLEAN,
    "padded title": "Digits" + "," * 784 + "\n" + CLEAN,
    "title in Latin-1": "Données\n".encode("latin-1") + CLEAN.encode(),
    "label last": TABLE[[*TABLE.columns[1:], "label"]].to_csv(index=False),
    "sorted columns": TABLE.sort_index(axis=1).to_csv(index=False),
    "index": TABLE.to_csv(),
    "index saved twice": TABLE.reset_index(names="Unnamed: 0").to_csv(),
    "remarks": TABLE.assign(remarks="faint").to_csv(index=False),
    "floats": TABLE.astype(float).to_csv(index=False),
    "decimal commas": TABLE.astype(float).to_csv(index=False, sep=";", decimal=","),
    "quoted": TABLE.to_csv(index=False, quoting=1),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "quoted comma": TABLE.assign(remarks='faint, "odd"\nor 5; no').to_csv(index=False),
    "numbered columns": pd.DataFrame(np.c_[Y, X]).to_csv(index=False),
    "numbered columns and rows": pd.DataFrame(np.c_[Y, X]).to_csv(),
    "numbered pixels": pd.DataFrame(X).assign(label=Y).to_csv(index=False),
    "headerless": BODY,
    "headerless with a title": "My digits\n" + BODY,
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form):
    pixels, labels = read(SAME[form])
    assert pixels.dtype == np.uint8 and np.array_equal(pixels, X) and np.array_equal(labels, Y)


@pytest.mark.parametrize("options", [{"index": False}, {}, {"index": False, "header": False}])
def test_a_file_without_labels_gives_none(read, options):
    pixels, labels = read(TABLE.drop(columns="label").to_csv(**options))
    assert np.array_equal(pixels, X) and labels is None


@pytest.mark.parametrize("kind", [int, float])
def test_every_pixel_value_beside_every_other_length_of_number(read, kind):
    pixels = np.random.default_rng(0).choice([*range(256), *list(range(10)) * 20], (12, 784))
    table = pd.DataFrame(pixels.astype(kind)).add_prefix("pixel")
    assert np.array_equal(read(table.to_csv(index=False))[0], pixels)


def test_compressed_files_read_the_same(read, tmp_path):
    assert np.array_equal(read(gzip.compress(CLEAN.encode()), "train.CSV.GZ")[0], X)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("digits/train.csv", CLEAN)
        archive.writestr("__MACOSX/digits/._train.csv", "junk")
    assert np.array_equal(read_digit_csv(tmp_path / "a.zip")[0], X)
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("test.csv", CLEAN)
    with pytest.raises(ValueError, match=r"test\.csv.*unzip"):
        read_digit_csv(tmp_path / "a.zip")


CELL = r"row 8, column 3 \(pixel1\): "
FAULTS = {
    CELL + "the cell is empty": with_cell(""),
    CELL + "'ink' is not a number": with_cell("ink"),
    CELL + "'NaN' is not a number": with_cell("NaN"),
    CELL + "the pixel 256 is outside": with_cell("256"),
    CELL + "the pixel 1007 is outside": with_cell("1007"),
    CELL + "the pixel -1 is outside": with_cell("-1"),
    CELL + "the pixel 18446744073709551617 is outside": with_cell(str(2**64 + 1)),
    CELL + "the pixel 12.5 is not a whole": with_cell("12.5"),
    r"row 8, column 1 \(label\): the label 10 ": with_cell("10", column=1),
    "row 10, column 3": "Title\n\n" + with_cell("x"),
    "row 2, column 3.*'False' is not a number": TABLE.astype({"pixel1": bool}).to_csv(index=False),
    "row 7 has 786 columns": with_cell("0,0", row=7),
    "row 14 has 685 columns": CLEAN[:-1].rsplit(",", 100)[0],
    "row 1 has 3 columns": "7,0,0\n" + BODY,
    "row 1 has 2 columns": "ImageId,Label\n1,0\n",
    "row 8 is damaged": with_cell("1\x002"),
    "names 783 pixel": TABLE.drop(columns="pixel5").to_csv(index=False),
    "repeat or skip": CLEAN.replace("pixel5,", "pixel4,"),
    "'lable' is not 'label'": CLEAN.replace("label", "lable"),
    "row 2.*already scaled": (TABLE / ([1] + [255] * 784)).to_csv(index=False),
    "already scaled": (TABLE // ([1] + [128] * 784)).to_csv(index=False),
    "last column": TABLE[[*TABLE.columns[1:], "label"]].to_csv(index=False, header=False),
    "first or the last": pd.DataFrame(np.c_[X, Y]).to_csv(index=False),
    "could be in the first": pd.DataFrame(np.c_[0 * Y, X]).to_csv(index=False, header=False),
    "row numbers": pd.DataFrame(X[:8]).to_csv(header=False),
    "row 8 has 3 columns": with_cell('"1'),
    "only 783 pixels": TABLE.iloc[:, :-1].to_csv(index=False, header=False),
    "HTML page": "\n<!DOCTYPE html><html><body>Sign in</body></html>",
    "not UTF-8": CLEAN.encode("utf-16"),
    "no rows": HEADER,
    "it is empty": "",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_refused_by_file_cause_and_place(read, message):
    with pytest.raises(ValueError, match=rf"train\.csv: .*{message}"):
        read(FAULTS[message])


def test_a_truncated_archive_is_refused(read):
    with pytest.raises(ValueError, match="damaged"):
        read(gzip.compress(CLEAN.encode())[:-20], "train.csv.gz")


@pytest.mark.parametrize("suffix", ["", ".gz", ".zip"])
def test_the_size_limit_counts_uncompressed_bytes(tmp_path, monkeypatch, suffix):
    TABLE.to_csv(tmp_path / f"train.csv{suffix}", index=False)
    monkeypatch.setattr(text_files, "MAX_BYTES", len(CLEAN) - 1)
    with pytest.raises(ValueError, match="over the limit"):
        read_digit_csv(tmp_path / f"train.csv{suffix}")


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(-300, 600) | st.floats(), st.integers(2, 14), st.integers(2, 785))
def test_a_number_is_read_exactly_or_refused(tmp_path_factory, value, row, column):
    path = tmp_path_factory.mktemp("number") / "train.csv"
    path.write_text(with_cell(str(value), row, column))
    if value in range(256):
        assert read_digit_csv(path)[0][row - 2, column - 2] == value
    else:
        with pytest.raises(ValueError, match=f"row {row}, column {column} "):
            read_digit_csv(path)
