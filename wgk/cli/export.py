"""`wgk export`: the view of a link or a scene file, as a standalone HTML file or an image."""

from pathlib import Path
from typing import Annotated

import typer

from wgk.cli.common_options import ForceOption
from wgk.cli.files import OutputFiles, read_file
from wgk.cli.terminal import print_text, show_progress
from wgk.core.errors import InputError


def export_view(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SCENE_FILE_OR_URL", help="A scene file, a table, or a link in quotes."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--out", "--output", "-o", help="An .html, .png, .svg or .gif file.")
    ],
    page: Annotated[
        str | None, typer.Option(help="The page to show. Default: the link's, or move.")
    ] = None,
    control: Annotated[
        str | None,
        typer.Option(
            help="HTML: the cluster's name, centroid's number or slider's label to move."
            " GIF: the slider's label."
        ),
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=20_000,
            help="HTML: the maximum number of positions or values. Default: as many as fit in"
            " about 20 s and 5 MB.",
        ),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write a view as one interactive HTML file, a slide or a GIF. No host is contacted."""
    from threadpoolctl import threadpool_limits

    from wgk.scenes.loading import load_scene_or_table
    from wgk.ui.standalone.animation import render_gif
    from wgk.ui.standalone.images import IMAGE_FORMATS, render_image
    from wgk.ui.standalone.interactive import ExportOptions, build_interactive_html, holds_user_data
    from wgk.ui.standalone.views import View, parse_view_url

    output_format = output.suffix.lower().removeprefix(".")
    output_formats = ("html", *IMAGE_FORMATS, "gif")
    if output_format not in output_formats:
        suffixes = ", ".join(f".{name}" for name in output_formats)
        raise InputError(f"--out must end in one of {suffixes}; got {output.name!r}.")
    if output_format != "html" and samples is not None:
        raise InputError("--samples applies only to an .html file.")
    if output_format in IMAGE_FORMATS and control is not None:
        raise InputError("--control applies only to an .html or a .gif file.")
    is_url = source.lower().startswith(("http://", "https://"))
    if not (is_url or Path(source).is_file()):
        raise InputError(f"{source} is neither a file nor a link that starts with http(s)://.")
    outputs = OutputFiles([output], [] if is_url else [Path(source)], force)
    notes: list[str] = []
    if is_url:
        view = parse_view_url(source, page)
    else:
        scene, notes = load_scene_or_table(read_file(Path(source)), Path(source).name)
        view = View(page or "move", scene)

    # Thousands of small problems run faster on one thread.
    with threadpool_limits(1), show_progress("Exporting") as draw_bar:
        if output_format == "html":
            options = ExportOptions(control, samples)
            content = build_interactive_html(view, options, draw_bar).encode()
        elif output_format == "gif":
            content = render_gif(view, control)
        else:
            content = render_image(view, output_format)
    outputs.write(output, content)
    summary = f"Wrote {output} ({len(content) / 1e6:.2f} MB)."
    if output_format == "html" and holds_user_data(view):
        summary += " It holds your own data."
    print_text("\n".join([*notes, summary]))
