import json
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def witnesses():
    """Small cases whose answers come from brute force."""
    return json.loads((Path(__file__).parent / "data/witnesses.json").read_text(encoding="utf-8"))


def pytest_collection_modifyitems(items):
    browser_directory = Path(__file__).parent / "browser"
    for item in items:
        if item.path.is_relative_to(browser_directory):
            item.add_marker(pytest.mark.browser)
