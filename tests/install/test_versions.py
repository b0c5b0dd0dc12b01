"""The notebooks on Pythons and libraries that the lock file does not choose."""

import pytest
from support import ROOT, run

pytestmark = pytest.mark.versions
UV = ROOT / ".tools/bin/uv"
COLAB = ["scikit-learn==1.6.1", "numpy==2.1.3", "pandas==2.2.3"]
OLDEST_PLOTTING = ["matplotlib==3.10.0", "altair==5.5.0"]


@pytest.mark.parametrize(
    ("python", "pins"), [("3.13", COLAB + OLDEST_PLOTTING), ("3.14", [])], ids=["colab", "newest"]
)
def test_every_verdict_is_right_and_nothing_warns(clone, tmp_path, python, pins):
    run(UV, "venv", "--python", python, cwd=tmp_path)
    interpreter = tmp_path / ".venv/bin/python"
    options = ["--python", interpreter, "--compile-bytecode", "--refresh-package"]
    packages = ["margins-and-kernels", f"{clone}[lab]", *pins]
    run(UV, "pip", "install", *options, *packages, cwd=tmp_path)
    run(interpreter, clone / "scripts/try_learner_route.py", cwd=tmp_path)
