"""The colors of the whole app, and builders for the parts that all figures share.

Figures are plain dicts, which are much faster to build than Plotly's graph objects.
"""

import html
from typing import Any

type Trace = dict[str, Any]
type Figure = dict[str, Any]

# Ordered so that scenes with few clusters get the most distinct colors, also under protanopia
# and deuteranopia. All differ from the theme's "holds" and "fails" colors.
CLUSTER_COLORS = (
    "#2b7bd6",  # blue
    "#e69f00",  # orange
    "#d985e6",  # orchid
    "#94502a",  # brown
    "#30a8b0",  # teal
    "#7848a0",  # purple
    "#788800",  # olive
    "#c84078",  # raspberry
    "#e88050",  # coral
    "#a8b898",  # sage
    "#208090",  # dark cyan
)
MARKER_SYMBOLS = ("circle", "square", "diamond", "cross")

# The (light, dark) variants of each theme color. Figures store the light variant, and the
# browser substitutes the dark one. .streamlit/config.toml repeats the light accent and ACCENT.
THEME = {
    "foreground": ("#262b35", "#eef0f4"),
    "background": ("#ffffff", "#171614"),
    "holds": ("#0b7357", "#4fd1a8"),
    "caution": ("#8a5a00", "#f0b849"),
    "fails": ("#bd2433", "#ff8b95"),
    "neutral": ("#5b6470", "#aab2bd"),
    "accent": ("#4457cf", "#9aa8ff"),
}
FOREGROUND = THEME["foreground"][0]
BACKGROUND = THEME["background"][0]
HOLDS = THEME["holds"][0]
CAUTION = THEME["caution"][0]
FAILS = THEME["fails"][0]
NEUTRAL = THEME["neutral"][0]

# The remaining colors are the same in both themes.
MUTED = "#87909c"
ACCENT = "#5b6ee1"
GRID = "rgba(135,144,156,0.25)"
TRANSPARENT = "rgba(0,0,0,0)"
# Translucent fills of the regions on a map.
REGION_HOLDS = "#2fa877"
REGION_CAUTION = "#f5b82e"
REGION_FAILS = "#e5534b"
# The outcomes of k-means runs.
OPTIMUM_COLOR = "#2fae85"
NEAR_OPTIMUM_COLOR = "#b5d987"
LOCAL_MINIMUM_COLORS = (
    "#f2c14e", "#ee8a4d", "#d6506a", "#96579c", "#4f6db0", "#8a6a45", "#f08fdc", "#3fb6f0",
)  # fmt: skip


def build_theme_css() -> str:
    """Return a style sheet that defines the `THEME` colors as CSS variables.

    `--wgk-<name>` follows the current theme and `--wgk-<name>-light` does not.
    `--wgk-<light hex code>` maps a color stored in a figure to the current theme.
    """
    light_variables = "".join(f"--wgk-{name}:{light};" for name, (light, _) in THEME.items())
    dark_variables = "".join(f"--wgk-{name}:{dark};" for name, (_, dark) in THEME.items())
    lookup_variables = "".join(
        f"--wgk-{name}-light:{light};--wgk-{light[1:]}:var(--wgk-{name});"
        for name, (light, _) in THEME.items()
    )
    translucent_variables = (
        f"--wgk-border:{with_opacity(MUTED, 0.3)};--wgk-surface:{with_opacity(MUTED, 0.08)}"
    )
    return (
        f":root{{{light_variables}{lookup_variables}{translucent_variables}}}"
        f":root[data-theme=dark]{{{dark_variables}}}"
        f"@media (prefers-color-scheme:dark){{:root:not([data-theme]){{{dark_variables}}}}}"
    )


def get_cluster_color(code: int) -> str:
    """Return the color of the cluster with index `code`. Colors repeat cyclically."""
    return CLUSTER_COLORS[code % len(CLUSTER_COLORS)]


def get_cluster_symbol(code: int) -> str:
    """Return the marker symbol of the cluster with index `code`. Symbols repeat cyclically."""
    return MARKER_SYMBOLS[code % len(MARKER_SYMBOLS)]


def with_opacity(hex_color: str, opacity: float) -> str:
    """Convert a "#rrggbb" color to an "rgba(...)" color."""
    red, green, blue = bytes.fromhex(hex_color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape_plotly_text(text: object, max_length: int = 60) -> str:
    """Truncate `text` and escape it so that Plotly parses it as neither HTML nor TeX."""
    printable = "".join(char if char.isprintable() else " " for char in str(text)[:max_length])
    return html.escape(printable, quote=False).replace("$", "&#36;")


def format_cluster_name(label: object) -> str:
    """Return a cluster's legend entry: a descriptive label as it is, or else "Cluster <label>"."""
    is_descriptive = isinstance(label, str) and len(label) > 1
    return escape_plotly_text(label if is_descriptive else f"Cluster {label}")


def build_axis(title: str = "", **options: Any) -> dict[str, Any]:
    """Build a Plotly axis. `options` override its attributes."""
    return {
        "title": {"text": title, "standoff": 6},
        "gridcolor": GRID,
        "linecolor": GRID,
        "zeroline": False,
        "automargin": True,
        **options,
    }


def build_chart(
    traces: list[Trace], x_axis: dict[str, Any], y_axis: dict[str, Any], **layout: Any
) -> Figure:
    """Build a figure with the shared layout. `layout` overrides its attributes."""
    return {
        "data": traces,
        "layout": {
            "xaxis": x_axis,
            "yaxis": y_axis,
            "font": {"color": FOREGROUND, "size": 13},
            "margin": {"l": 10, "r": 16, "t": 30, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "paper_bgcolor": TRANSPARENT,
            "plot_bgcolor": TRANSPARENT,
            **layout,
        },
    }


def build_line_series(
    name: str, x: Any, y: Any, color: str, dash: str = "solid", **options: Any
) -> Trace:
    """Build a chart's line through the points (x, y)."""
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": x,
        "y": y,
        "line": {"color": color, "dash": dash, "width": 2},
        **options,
    }


def build_marker_series(
    name: str, x: Any, y: Any, color: str, symbol: str = "circle", size: int = 9, **options: Any
) -> Trace:
    """Build a chart's markers at the points (x, y)."""
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": x,
        "y": y,
        "marker": {"color": color, "symbol": symbol, "size": size},
        **options,
    }


def build_reference_line(
    axis: str, value: float, text: str = "", dash: str = "dot", color: str = MUTED
) -> dict[str, Any]:
    """Build a Plotly shape: a line across the chart where `axis` ("x" or "y") equals `value`."""
    if axis == "x":
        cross_axis = "y"
        label_position = {"textposition": "start", "xanchor": "left", "textangle": -90}
    else:
        cross_axis = "x"
        label_position = {"textposition": "end", "xanchor": "right", "textangle": 0}
    label = {"text": text, "font": {"size": 12}, "yanchor": "top", "padding": 6, **label_position}
    return {
        "type": "line",
        f"{axis}0": value,
        f"{axis}1": value,
        f"{cross_axis}ref": "paper",
        f"{cross_axis}0": 0,
        f"{cross_axis}1": 1,
        "line": {"color": color, "dash": dash, "width": 1.5},
        "label": label,
    }
