"""All of MNIST, downloaded once."""

import gzip
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MIRRORS = [
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
]
# Hosts of this data have answered with an HTML page and status 200. The hashes catch that too.
SHA256 = {
    "train-images-idx3-ubyte.gz": (
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"
    ),
    "train-labels-idx1-ubyte.gz": (
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"
    ),
    "t10k-images-idx3-ubyte.gz": (
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"
    ),
    "t10k-labels-idx1-ubyte.gz": (
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"
    ),
}

Part = tuple[NDArray[np.uint8], NDArray[np.int64]]


def fetch_mnist(data_home: str | os.PathLike[str] | None = None) -> tuple[Part, Part]:
    """Return `(X_train, y_train), (X_test, y_test)`: 60,000 and 10,000 rows of 784 pixels.

    The four files (12 MB) are kept in `data_home`, by default your user's cache folder. Files that
    are already there are used without the network.
    """
    # Imported on use: most pages never download anything.
    import pooch
    from requests import RequestException

    folder = Path(data_home or pooch.os_cache("margins-and-kernels")).expanduser()

    def read(name: str, header_bytes: int) -> NDArray[np.uint8]:
        failures = []
        if (folder / name).exists():
            failures.append(f"{folder / name} is incomplete, or is not the original file")
        for mirror in MIRRORS:
            try:
                path = pooch.retrieve(mirror + name, SHA256[name], name, folder, progressbar=True)
            except ValueError:
                failures.append(f"{mirror} sent something other than the original file")
            except RequestException as error:
                failures.append(f"{mirror} gave {type(error).__name__}")
            except OSError as error:
                raise type(error)(
                    f"Cannot write or read MNIST in the folder {folder}: {error}. "
                    "Pass another folder as data_home."
                ) from error
            else:
                content = gzip.decompress(Path(path).read_bytes())
                return np.frombuffer(content, np.uint8, offset=header_bytes).copy()
        raise OSError(
            f"Could not get {name}: {'; '.join(failures)}.\n"
            f"Download these files on a machine that is online, from {MIRRORS[0]} followed by the "
            f"name, and put them, still compressed, in {folder}:\n  " + "\n  ".join(SHA256)
        )

    def part(prefix: str) -> Part:
        images = read(f"{prefix}-images-idx3-ubyte.gz", header_bytes=16)
        labels = read(f"{prefix}-labels-idx1-ubyte.gz", header_bytes=8)
        return images.reshape(-1, 784), labels.astype(np.int64)

    return part("train"), part("t10k")
