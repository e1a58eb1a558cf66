"""A view as a GIF: an offline Chromium runs one animation of the view's Save menu."""

from wgk.core.errors import InputError
from wgk.ui.standalone.images import open_view, wait_until_idle
from wgk.ui.standalone.views import View

_TIMEOUT_MS = 900_000
_IS_FINISHED_SCRIPT = "() => !document.querySelector('.wgk-gif-dialog:not([data-failed])')"


def render_gif(view: View, slider_label: str | None = None) -> bytes:
    """Return the GIF of the slider `slider_label`, or by default the first that `view` offers.

    Raises
    ------
    InputError
        If the view has no such animation, or its frames cannot be computed.
    """
    with open_view(view) as page:
        page.set_default_timeout(_TIMEOUT_MS)
        menu = page.locator(".wgk-save").first
        if menu.count():
            menu.locator("summary").dispatch_event("click")
            wait_until_idle(page)
        buttons = menu.locator("[data-animation]")
        names = buttons.evaluate_all("buttons => buttons.map(button => button.dataset.animation)")
        index = find_animation_index(names, slider_label)
        with page.expect_download() as download:
            buttons.nth(index).dispatch_event("click")
            page.wait_for_function(_IS_FINISHED_SCRIPT, polling=200)
            if errors := page.locator(".wgk-gif-dialog p").all_text_contents():
                raise InputError(errors[0])
        return download.value.path().read_bytes()


def find_animation_index(names: list[str], slider_label: str | None) -> int:
    """Return the index in `names` of the sweep of `slider_label`, or 0 if that is None.

    Examples
    --------
    >>> find_animation_index(["Strength sweep", "Push sweep"], "push")
    1
    """
    if not names:
        raise InputError("This view has no drag, slider or run to animate. Use .png or .svg.")
    if slider_label is None:
        return 0
    labels = {
        name.removesuffix(" sweep"): index
        for index, name in enumerate(names)
        if name.endswith(" sweep")
    }
    for label, index in labels.items():
        if label.casefold() == slider_label.casefold():
            return index
    raise InputError(
        f"For a GIF, --control must be a slider's label; got {slider_label!r}."
        f" This view has: {', '.join(labels) or 'none'}."
    )
