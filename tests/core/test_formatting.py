import pytest

from wgk.core.formatting import format_percent, format_ratio, round_ratio


@pytest.mark.parametrize(
    ("ratio", "expected_value", "expected_text"),
    [
        (1.204, 1.2, "1.20×"),
        (0.9996, 0.9996, "0.9996×"),
        (1.000004, 1.000004, "1.000004×"),
        (1 + 1e-9, 1, "1×"),
        (-0.3, 0, "0.00×"),
    ],
)
def test_ratio_keeps_enough_decimals_to_differ_from_one(ratio, expected_value, expected_text):
    assert round_ratio(ratio) == expected_value
    assert format_ratio(ratio) == expected_text


@pytest.mark.parametrize(
    ("probability", "expected"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.9999, "99.99%"),
        (1e-9, "under 0.001%"),
        (1 - 1e-9, "over 99.999%"),
    ],
)
def test_percent_is_never_rounded_to_zero_or_one_hundred(probability, expected):
    assert format_percent(probability) == expected
