"""Documented input limits, which are checked before any expensive computation."""

from wgk.core.errors import LimitError

MAX_POINTS = 2_000_000
MAX_CLUSTERS = 200  # Cluster codes are cast to uint8, so this must stay below 256.
MAX_COLUMNS = 3_000  # Embedding a distance matrix can require almost one column per point.
# A table with few rows may be wider, since it is rotated losslessly onto one axis per row.
MAX_WIDE_TABLE_ROWS = 1_000
MAX_WIDE_TABLE_COLUMNS = 30_000
MAX_NUMBERS = 100_000_000  # Points × columns.
MAX_MATRIX_POINTS = 3_000  # For computations that need all n² distances.
MAX_PAIR_WORK = 3e11  # Pairs × (columns + PAIR_OVERHEAD) in a brute-force closest-pair search.
PAIR_OVERHEAD = 20  # The fixed cost of comparing two points, in units of one column.

# Outside these ranges, squared values overflow or underflow in float64.
MAX_MAGNITUDE = 1e100
MIN_MAGNITUDE = 1e-100  # Applies to the largest absolute value in the data.
MIN_DISTANCE = 1e-130  # Applies to every pair of distinct points.

MAX_FILE_BYTES = 200_000_000  # Both before and after decompression.
MAX_TABLE_CELLS = 20_000_000


def get_max_columns(row_count: int) -> int:
    """Return the limit on the number of columns of a table with `row_count` rows."""
    return MAX_WIDE_TABLE_COLUMNS if row_count <= MAX_WIDE_TABLE_ROWS else MAX_COLUMNS


def check_limit(count: float, limit: float, description: str) -> None:
    """Raise `LimitError` if `count` exceeds `limit`. `description` is a plural noun phrase."""
    if count > limit:
        raise LimitError(f"Too many {description}: {count:,.0f}, and the limit is {limit:,.0f}.")
