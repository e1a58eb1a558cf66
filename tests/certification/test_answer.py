import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wgk
from wgk.certification.answer import Answer, LowerBound, compute_excess
from wgk.certification.wording import (
    describe_optimality,
    format_best_label,
    format_percent_rounded_up,
)

OPTIMUM = wgk.Clustering([0, 1, 2, 9, 10], [0, 0, 0, 1, 1])  # Inertia 2.5.
SUBOPTIMAL = OPTIMUM.relabel([0, 0, 1, 1, 1])  # Inertia 38.5.


@pytest.mark.parametrize(
    ("clustering", "bound_value", "expected_severity", "expected_sentence"),
    [
        (
            OPTIMUM,
            2.5,
            "holds",
            "Proven optimal: no partition into 2 clusters has inertia below 2.5.",
        ),
        (
            SUBOPTIMAL,
            2.5,
            "fails",
            "Not optimal: the optimal clustering has 93.5% lower inertia (2.5 against 38.5), and"
            " moves 1 of 5 rows.",
        ),
        (
            SUBOPTIMAL,
            2.4,
            "fails",
            "Not optimal: another clustering has 93.5% lower inertia (2.5 against 38.5), and"
            " moves 1 of 5 rows.",
        ),
        (
            OPTIMUM,
            2.47,
            "open",
            "Within 1.3% of optimal: no clustering with lower inertia was found, and the lower"
            " bound is 2.47.",
        ),
        (
            OPTIMUM,
            1.3,
            "open",
            "Best found: no clustering with lower inertia was found, but the lower bound is too"
            " weak to help (an effort of 10 is likely to tighten it).",
        ),
        (
            OPTIMUM,
            0,
            "open",
            "Best found: no clustering with lower inertia was found, but the lower bound is too"
            " weak to help (an effort of 10 is likely to tighten it).",
        ),
    ],
)
def test_describe_optimality_covers_each_result(
    clustering, bound_value, expected_severity, expected_sentence
):
    answer = Answer(clustering, OPTIMUM, LowerBound(bound_value, "matrix"))
    assert answer.sentence() == expected_sentence
    assert describe_optimality(answer).severity == expected_severity
    assert format_best_label(answer) == ("Proven optimal" if bound_value == 2.5 else "Best found")


def test_answer_without_proof_is_undecided_and_flags_weak_bound():
    close_answer = Answer(OPTIMUM, OPTIMUM, LowerBound(2.47, "matrix"))
    weak_answer = Answer(OPTIMUM, OPTIMUM, LowerBound(1.3, "matrix"))
    assert close_answer.optimal is None
    assert close_answer.proof is None
    assert not close_answer.is_bound_weak
    assert weak_answer.is_bound_weak


def test_restrict_to_best_transfers_proof():
    answer = Answer(SUBOPTIMAL, OPTIMUM, LowerBound(2.5, "matrix"))
    assert answer.proof is None
    assert answer.restrict_to_best().proof == "matrix"


@pytest.mark.parametrize(
    ("inertia", "reference", "expected"),
    [(3, 2, 0.5), (1, 2, 0), (1 + 1e-12, 1, 0), (0, 0, 0), (1e-30, 0, math.inf)],
)
def test_compute_excess_handles_rounding_and_zero(inertia, reference, expected):
    assert compute_excess(inertia, reference) == expected


@given(st.floats(1e-12, 1e4))
def test_format_percent_rounded_up_is_close_upper_bound(fraction):
    displayed_fraction = float(format_percent_rounded_up(fraction).removesuffix("%")) / 100
    assert fraction * (1 - 1e-12) <= displayed_fraction <= max(1.11 * fraction, 1.01e-6)
