"""Floating-point definitions shared by the bound methods."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

type RealArray = NDArray[np.floating[Any]]  # float32 or float64.

# Every rounding error bound is a multiple of EPS, applied in the direction that lowers the bound.
EPS = sys.float_info.epsilon
