"""What a file's way of storing a column leaves open about the values that a model was fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass

PANDAS_GAPS = (
    *("", "NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "#N/A N/A", "None", "NULL", "null"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
"""The text that pandas' `read_csv` takes as missing."""


@dataclass(frozen=True)
class Origin:
    """By default nothing is open, as in the user's own DataFrame."""

    value_labels: tuple[tuple[str, float], ...] = ()
    """Each label with its code. The column holds the codes, and the model may know either."""
    text_may_be_gap: bool = False
    """Whether text such as `NA` may have been missing to the model."""
    is_parsed: bool = False
    """Whether it was read as numbers, dates or booleans, so that any of the reader's marks for a gap may be one."""
    gap_may_be_blank: bool = False
    """Whether a gap may have been empty text to the model."""


Origins = Mapping[str, Origin]
"""By feature."""
