from dataclasses import fields
from pathlib import Path

import pytest

from wgk.analysis.axioms.settings import Settings
from wgk.lessons.loading import load_claims
from wgk.ui.state import params


def test_schema_covers_every_page():
    page_scripts = (Path(__file__).parents[3] / "pages").glob("[a-z]*.py")
    assert set(params.PAGE_PARAMS) == {path.stem for path in page_scripts}


def test_schema_covers_every_axiom_setting():
    declared_names = {param.name for param in params.PAGE_PARAMS["axioms"]}
    assert declared_names == {field.name for field in fields(Settings)}


def test_schema_accepts_params_of_every_claim():
    checked_count = 0
    for claim in load_claims().values():
        for param in params.PAGE_PARAMS[claim.page]:
            if param.name in claim.view:
                param.parse(claim.view[param.name])
                checked_count += 1
    assert checked_count > 0


@pytest.mark.parametrize("text", ["", "nan", "inf", "-1", "21", "two"])
def test_invalid_number_reads_as_default_and_leaves_url(text):
    assert params.GAP.read({"gap": text}) == 0
    assert params.select_url_params("move", {"gap": text}) == {}


def test_url_keeps_only_values_that_page_accepts():
    query = {"view": "pairs", "present": "1", "keep": "balls", "unknown": "1"}
    assert params.select_url_params("transform", query) == {"present": "1", "view": "pairs"}
    assert params.select_url_params("kmeans", query) == {"present": "1"}


def test_url_keeps_value_whose_default_depends_on_scene():
    query = {"most": str(params.MAX_CLUSTERS.default)}
    assert params.select_url_params("transform", query) == query


def test_lesson_step_url_keeps_params_of_embedded_view():
    query = {"lesson": "axioms", "factor": "2"}
    assert params.select_url_params("lessons", query, in_lesson_step=True) == query
    assert params.select_url_params("lessons", query) == {"lesson": "axioms"}


def test_format_params_rejects_undeclared_name():
    with pytest.raises(KeyError, match="veiw"):
        params.format_params({"veiw": "pairs"})
