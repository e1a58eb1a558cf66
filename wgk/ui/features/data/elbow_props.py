"""The component of the elbow plot, whose bars select k."""

from pydantic import PositiveInt

from wgk.ui.protocol import Component, Message
from wgk.ui.widgets.props import ChartProps


class ElbowSelectEvent(Message):
    k: PositiveInt


ELBOW_CHART = Component[ChartProps, ElbowSelectEvent]("data/elbow_chart")
