"""The claims of the two papers, and the content of their figures."""

import json

import numpy as np
import pytest

from wgk.lessons.facts import Facts
from wgk.lessons.goals import is_goal_met
from wgk.lessons.loading import load_claims
from wgk.scenes.scene import Scene
from wgk.ui.features.papers import handlers
from wgk.ui.features.papers.figures.registry import get_figure
from wgk.ui.features.papers.props import HandleDragMessage
from wgk.ui.server.serialization import to_json_value
from wgk.ui.state.migration import Link, migrate_link

CLAIMS = load_claims()


def build_content(slug, text="", action=None):
    figure = get_figure(slug)
    state = handlers.decode_state(figure, text)
    return figure.build_content(figure.actions[action](state) if action else state)


def get_values(content, index=0):
    return [number["value"] for number in content["comparisons"][index]["numbers"]]


def get_outcomes(content):
    return [comparison["holds"] for comparison in content["comparisons"]]


@pytest.mark.parametrize("slug", CLAIMS)
def test_claim_scene_has_stated_facts(slug):
    claim = CLAIMS[slug]
    facts = Facts(claim.build_scene(), claim.view)
    assert is_goal_met(claim.shows, facts), {name: facts[name] for name in claim.shows}
    assert claim.note or claim.status in ("holds", "definition")


@pytest.mark.parametrize("slug", CLAIMS)
def test_every_control_changes_figure_and_survives_extreme_values(slug):
    figure = get_figure(slug)
    assert figure.sliders or figure.handle_updates

    def serialize(state):
        props = handlers.build_figure_props(figure, state)
        assert len(props["comparisons"][0]["numbers"]) == 2
        assert len(props["handles"]) == len(figure.handle_updates)
        return json.dumps(to_json_value([props["figure"], props["comparisons"]]), allow_nan=False)

    for slider in figure.sliders:
        states = (handlers.decode_state(figure, f"{slider.name}:{value}") for value in (-999, 999))
        assert len(set(map(serialize, states))) == 2
    for handle in range(len(figure.handle_updates)):
        messages = (
            HandleDragMessage(state="", handle=handle, position=position)
            for position in ((0, 0), (-1e6, 1e6))
        )
        assert len({serialize(handlers.apply_drag(figure, message)) for message in messages}) == 2


@pytest.mark.parametrize("slug", [slug for slug in CLAIMS if CLAIMS[slug].status == "fails"])
def test_figure_of_failing_claim_opens_on_counterexample(slug):
    content = build_content(slug)
    assert content["headline"]["severity"] == "fails"
    assert "not" not in content["headline"]["detail"].split()
    assert get_outcomes(build_content(slug, "strength:0"))[0]


@pytest.mark.parametrize(
    ("distance", "severity"), [(3.95, "fails"), (4, "caution"), (4.05, "holds")]
)
def test_worst_seeds_need_more_than_four_radii(distance, severity):
    content = build_content("four-radii", f"distance:{distance}", "Worst case")
    assert content["headline"]["severity"] == severity
    assert get_values(content) == pytest.approx([distance / 2 - 1, 1])


@pytest.mark.parametrize(("gap", "severity"), [(0.73, "fails"), (0.74, "holds")])
def test_worst_takeover_needs_gap_of_eq_3(gap, severity):
    assert build_content("takeover", f"gap:{gap}", "Worst case")["headline"]["severity"] == severity


def test_cut_through_both_clusters_shows_four_subcentroids():
    traces = build_content("takeover", action="Cut both")["figure"]["data"]
    labels = {trace["text"][0].split()[0] for trace in traces if trace["mode"] == "text"}
    assert {"c11", "c12", "c21", "c22"} <= labels


def test_only_residual_margin_survives_shift():
    initial = build_content("surviving-margin", "delta:0")
    shifted = build_content("surviving-margin", "delta:7")
    assert get_outcomes(initial) == [True, True]
    assert get_outcomes(shifted) == [True, False]
    assert np.subtract(get_values(shifted), get_values(initial)) == pytest.approx([7, 7])
    assert get_outcomes(build_content("residual-gap", "delta:7")) == [False, True]


def test_master_algorithm_reports_each_candidate_and_result():
    content = build_content("master-algorithm", "k:99")
    assert get_outcomes(content) == [False, True, False, False]
    assert content["headline"]["detail"].endswith("3 clusters.")
    for slug in ("range-clustering", "residual-range-clustering"):
        assert "splits again" in build_content(slug, "k:2")["headline"]["title"]
        headline = build_content(slug, "k:3")["headline"]
        assert headline["title"] == "k = 3 fails: not separable"
        assert "no range clustering exists" in headline["detail"]


def test_seeding_figures_separate_counterexamples_from_proof():
    content = build_content("seeding-bound")
    assert get_values(content) == pytest.approx([0.78846, 0.92915], abs=1e-5)
    assert get_outcomes(content) == get_outcomes(build_content("residual-seeding")) == [False, True]
    assert get_outcomes(build_content("weakened-seeding-bound")) == [True, True]
    assert build_content("seeding-bound", "separation:0.3")["headline"]["severity"] == "open"


@pytest.mark.parametrize(
    ("query", "slug"), [({}, "consistency"), ({"paper": "Cluster Shape"}, "motion")]
)
def test_link_to_claims_table_opens_same_paper(query, slug):
    link = migrate_link(Link("lessons", Scene(), {"part": "claims", **query}))
    assert (link.page, link.query) == ("papers", {"result": slug})
