"""Bounds on input, set well above real use. docs/spec.md states them."""

SPEC_BYTES = 256_000
SPEC_DEPTH = 32
SPEC_VALUES = 50_000
"""Values in a spec once its aliases, the files that it extends and its recipes are expanded."""
SPEC_FILES = 50
"""The files that one spec may extend, directly or not."""
RECIPE_DEPTH = 10
RECIPE_CHARACTERS = 1_000_000
EXPRESSION_CHARACTERS = 20_000
VALUE_CHARACTERS = 50_000
"""The longest text that an expression may be able to make from cells of ordinary length."""
PADDED_WIDTH = 1_000
SPARSE_SHEET_CELLS = 5_000_000
"""Cells in the range of a sheet that is nearly all empty."""
GROUPS = 1_000
SPLIT_GROUPS = 4_000
"""The groups that colours, facets and mapped fields may make in one layer."""
SAMPLE_SIZE = 200_000
MODEL_SAMPLE_SIZE = 20_000
FIGURE_INCHES = 40
FIGURE_PIXELS = 100_000_000
LEVELS = 1_000
COLORS = 30
FACETS = 60
FIGURES = 1_000
"""The default of `max_figures`."""
MOST_FIGURES = 20_000
MOST_SLICES = 5_000
LARGEST = 1e150
"""Past this, a value's square would overflow."""
EXACT_ROWS = 25_000_000
"""Up to this many rows, or distinct values, a tally has one entry for each distinct value."""
