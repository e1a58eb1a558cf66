"""The draggable view of Move, inline in a notebook."""

import html
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from wgk.core.arguments import check_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError
from wgk.core.validation import ProgressCallback

_FRAME_HEIGHT = 600  # Pixels.


@dataclass(frozen=True)
class InteractiveView:
    """A standalone view, which a notebook shows in a sandboxed iframe.

    Attributes
    ----------
    html : str
        The whole document. Write it as UTF-8 to get the file that ``wgk export`` makes.

    Examples
    --------
    >>> InteractiveView("<p>")._repr_html_()[:26]
    '<iframe srcdoc="&lt;p&gt;"'
    """

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts allow-downloads"'
            f' title="A draggable clustering" width="100%" height="{_FRAME_HEIGHT}"'
            ' style="border: 0"></iframe>'
        )


def explore_clustering(
    data: Clustering | ArrayLike,
    labels: ArrayLike | None = None,
    *,
    cluster: object = None,
    position_count: int | None = None,
    progress: ProgressCallback | None = None,
) -> InteractiveView:
    """Return the Move page for these points, with one draggable cluster and no server.

    As the last expression of a notebook cell, it is shown inline. The output holds the points.

    Parameters
    ----------
    data : Clustering or array-like of shape (n, dim)
    labels : array-like of shape (n,) or fitted model, optional
        Required unless `data` is a `Clustering`.
    cluster : label, optional
        The cluster to drag. By default, the one that Move selects.
    position_count : int, optional
        The maximum number of positions. By default, as many as fit in about 20 s and 5 MB.
    progress : callable, optional
        Receives the fraction of the work that is done.

    Returns
    -------
    InteractiveView

    Raises
    ------
    LimitError
        If the data is too large to evaluate ahead of time.

    Examples
    --------
    >>> import wgk
    >>> points = [[0, 0], [0, 1], [1, 0], [9, 0], [9, 1], [8, 0]]
    >>> view = wgk.explore_clustering(points, list("aaabbb"), cluster="b", position_count=4)
    >>> "Drag cluster b." in view.html
    True
    """
    # Imported here, so that `import wgk` loads neither Streamlit nor Plotly.
    from wgk.scenes.scene import Scene, UserData
    from wgk.ui.standalone.interactive import ExportOptions, build_interactive_html
    from wgk.ui.standalone.views import View

    if position_count is not None and not (isinstance(position_count, int) and position_count > 1):
        raise InputError(f"position_count must be an integer above 1; got {position_count!r}.")
    if labels is not None and not isinstance(data, Clustering):
        data = Clustering(data, labels)
    elif labels is not None:
        raise InputError("labels must be omitted when data is a Clustering.")
    check_clustering(data, "explore_clustering without labels")
    assert isinstance(data, Clustering)
    query = {} if cluster is None else {"cluster": str(data.get_code(cluster))}
    view = View("move", Scene(UserData(data, "Your data")), query)
    options = ExportOptions(sample_count=position_count)
    return InteractiveView(build_interactive_html(view, options, progress or (lambda _: None)))
