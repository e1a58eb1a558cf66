"""The table of figures, by the name in a claim's `figure` field."""

from collections.abc import Callable
from functools import cache, partial

from wgk.lessons.loading import load_claims
from wgk.lessons.model import Claim
from wgk.ui.features.papers.figures import separation, transforms
from wgk.ui.features.papers.figures.ball_shape import define_path_figure, define_shapes_figure
from wgk.ui.features.papers.figures.base import PaperFigure
from wgk.ui.features.papers.figures.distance_shift import define_shift_figure
from wgk.ui.features.papers.figures.four_radii import define_four_radii_figure
from wgk.ui.features.papers.figures.master_algorithm import define_master_algorithm_figure
from wgk.ui.features.papers.figures.separation import (
    assess_criterion,
    define_motion_figure,
    define_separation_figure,
)
from wgk.ui.features.papers.figures.takeover import define_takeover_figure
from wgk.ui.features.papers.figures.transforms import define_change_figure

type FigureFactory = Callable[[Claim], PaperFigure]


def _make_criterion_factory(criterion: str) -> FigureFactory:
    return partial(define_separation_figure, partial(assess_criterion, criterion))


def _make_seeding_factory(*, residual: bool = False, is_weakened: bool = False) -> FigureFactory:
    assess = partial(separation.assess_seeding, residual=residual, is_weakened=is_weakened)
    return partial(define_separation_figure, assess)


_FIGURE_FACTORIES: dict[str, FigureFactory] = {
    "path": lambda _claim: define_path_figure(),
    "shapes": lambda _claim: define_shapes_figure(),
    "four_radii": lambda _claim: define_four_radii_figure(),
    "takeover": lambda _claim: define_takeover_figure(),
    "triangle": lambda _claim: transforms.define_triangle_figure(),
    "min_inertia": lambda _claim: define_shift_figure("min_inertia", "residual"),
    "printed_threshold": lambda _claim: define_shift_figure("printed", "residual"),
    "beta_rise": lambda _claim: define_shift_figure("beta_rise", "residual"),
    "surviving_margin": lambda _claim: define_shift_figure("residual", "variational"),
    "master_algorithm": define_master_algorithm_figure,
    "richness": separation.define_richness_figure,
    "variational": _make_criterion_factory("variational"),
    "residual": _make_criterion_factory("residual"),
    "perfect_ball": _make_criterion_factory("perfect_ball"),
    "seeding": _make_seeding_factory(),
    "weakened_seeding": _make_seeding_factory(is_weakened=True),
    "residual_seeding": _make_seeding_factory(residual=True),
    "stream": partial(define_separation_figure, separation.assess_stream),
    "ball_gap": partial(define_motion_figure, separation.assess_ball_gap),
    "membership": partial(define_motion_figure, separation.assess_membership),
    "equal_ball": partial(define_motion_figure, partial(assess_criterion, "equal_ball")),
    "consistency": partial(define_change_figure, transforms.assess_consistency),
    "convergence": partial(define_change_figure, transforms.assess_convergence),
    "range_clustering": partial(define_change_figure, transforms.assess_range_clustering),
    "perfect_ball_change": partial(define_change_figure, transforms.assess_perfect_balls),
}


@cache
def get_figure(slug: str) -> PaperFigure:
    """Return the figure of the claim with this slug.

    Examples
    --------
    >>> [slider.label for slider in get_figure("four-radii").sliders]
    ['Distance']
    """
    claim = load_claims()[slug]
    return _FIGURE_FACTORIES[claim.figure](claim)
