"""Point-in-polygon testing for traced outlines."""

import numpy as np


def contains_point(outlines, point):
    """Return whether any outline contains `point` by the nonzero winding rule, as a canvas does."""
    for outline in outlines:
        x, y = (outline - point).T
        angle_steps = (np.diff(np.arctan2(y, x)) + np.pi) % (2 * np.pi) - np.pi
        if abs(angle_steps.sum()) > np.pi:
            return True
    return False
