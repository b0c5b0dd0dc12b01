"""The forms that a learner's own data takes, for property tests."""

import pandas as pd
from hypothesis import strategies as st

UNITS = st.sampled_from([1e-6, 1e-3, 1, 2027, 1e9, 1e18])
TWO_LABELS = [[0, 1], [-1, 1], [False, True], ["no", "yes"], [2.0, 7.0]]
LABELLINGS = st.sampled_from([*TWO_LABELS, ["a", "b", "c"], list(range(12))])
CONTAINERS = st.sampled_from(
    [
        lambda X: X,
        lambda X: X.tolist(),
        lambda X: pd.DataFrame(X, index=range(len(X), 0, -1)).add_prefix("column "),
    ]
)
