"""A choice among thumbnails."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from wgk.ui.widgets.component import mount_component
from wgk.ui.widgets.props import (
    GALLERY,
    GalleryCardProps,
    GalleryGroupProps,
    GalleryProps,
    GallerySelectEvent,
)


@dataclass(frozen=True)
class GalleryCard:
    """One option. `image` comes from `wgk.plots.thumbnails`; `description` is shown on hover."""

    name: str
    title: str
    image: str
    description: str = ""


def _build_card_props(card: GalleryCard) -> GalleryCardProps:
    return GalleryCardProps(
        name=card.name, title=card.title, image=card.image, description=card.description
    )


def render_gallery(
    key: str,
    groups: Mapping[str, Sequence[GalleryCard]],
    on_select: Callable[[str], object],
    selected: str | None = None,
    *,
    compact: bool = False,
) -> None:
    """Show cards under headings.

    Parameters
    ----------
    key : str
    groups : mapping of str to sequence of GalleryCard
        The cards under each heading. An empty heading is omitted.
    on_select : callable
        Receives the name of a card when it is clicked.
    selected : str, optional
        The name of the card to highlight.
    compact : bool, default=False
        Show small cards in a single line.
    """
    card_names = {card.name for cards in groups.values() for card in cards}

    def handle_select(event: GallerySelectEvent) -> None:
        if event.name in card_names:
            on_select(event.name)

    group_props = [
        GalleryGroupProps(title=title, cards=list(map(_build_card_props, cards)))
        for title, cards in groups.items()
    ]
    props = GalleryProps(groups=group_props, selected=selected, compact=compact)
    mount_component(GALLERY, key, props, handle_select)
