"""The contract between Python and `components/summary.js`."""

from wgk.ui.messages.criteria import CriterionGroup
from wgk.ui.messages.headline import Headline
from wgk.ui.messages.summary import Summary
from wgk.ui.protocol import Component


class SummaryProps(Summary):
    """A summary, and how it is displayed."""

    criterion_groups: list[CriterionGroup]
    criteria_csv: str
    is_primary: bool  # Whether its rows have `data-criterion`, which is unique on a page.
    panels: list[str]  # The presentation panels that are visible.


SUMMARY = Component[SummaryProps, None]("components/summary")
BANNER = Component[Headline, None]("components/banner")
