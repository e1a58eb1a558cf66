import html
import json
import re

import pytest

from wgk.ui.messages.glossary import GLOSSARY_PATH, format_with_terms

ENTRIES = json.loads(GLOSSARY_PATH.read_text("utf-8"))


def find_terms(text):
    return re.findall(r'data-term="(.*?)"', format_with_terms(text))


def test_every_alias_resolves_to_its_own_entry():
    for entry in ENTRIES:
        for alias in (entry["term"], *entry["aliases"]):
            assert find_terms(f"A {alias.upper()}.") == [entry["term"]]


def test_only_first_whole_word_occurrence_is_marked():
    assert find_terms("Suboptimal centroids, one centroid, inertial.") == ["centroid"]


@pytest.mark.parametrize("text", ['<b>inertia</b> & "x"', "&amp; <img src=centroid>"])
def test_markup_preserves_text(text):
    escaped_text = re.sub(r"</?span.*?>", "", format_with_terms(text))
    assert escaped_text == html.escape(text)
