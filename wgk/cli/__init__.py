"""The `wgk` command. Alone it serves the app; of its subcommands, only export imports Streamlit."""

import traceback
from pathlib import Path
from typing import Annotated

import typer

from wgk import __version__
from wgk.cli.check import check_table
from wgk.cli.export import export_view
from wgk.cli.files import read_file
from wgk.cli.generate import derive_datasets, generate_dataset
from wgk.cli.mark import mark_submissions
from wgk.cli.terminal import print_text
from wgk.cli.verify import verify_table
from wgk.core.errors import InputError

_EXIT_INVALID_INPUT = 1  # Typer itself exits with 2 for an invalid option.
_EXIT_INTERNAL_ERROR = 70  # EX_SOFTWARE in sysexits.h.

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command("check")(check_table)
app.command("verify")(verify_table)
app.command("generate")(generate_dataset)
app.command("derive")(derive_datasets)
app.command("export")(export_view)
app.command("mark")(mark_submissions)


@app.callback(invoke_without_command=True)
def serve_app(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="Port to serve on. Default: 8501 or the next free."),
    ] = None,
    host: Annotated[str, typer.Option(help="Address to listen on.")] = "127.0.0.1",
    prefix: Annotated[str, typer.Option(help="Serve under this URL path, behind a proxy.")] = "",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
    open_path: Annotated[
        Path | None,
        typer.Option("--open", exists=True, dir_okay=False, help="Start on this scene or table."),
    ] = None,
) -> None:
    """Move a cluster and see whether k-means is still guaranteed to find it."""
    if context.invoked_subcommand is None:
        from wgk.ui.server.launch import launch_app

        initial_file = (read_file(open_path), open_path.name) if open_path else None
        launch_app(host, port, not no_browser, initial_file, prefix)


def main() -> None:
    """Run the command line, and report any error as a message without a traceback."""
    try:
        app(prog_name="wgk")
    except (InputError, OSError) as error:
        print_text(f"Error: {error}", to_stderr=True)
        raise SystemExit(_EXIT_INVALID_INPUT) from None
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        print_text(
            "This is a bug in wgk, not a problem with your input. Please report it with this line:"
            f"\nwgk {__version__}: {type(error).__name__} in {Path(frame.filename).name}, line"
            f" {frame.lineno}: {str(error)[:300]}",
            to_stderr=True,
        )
        raise SystemExit(_EXIT_INTERNAL_ERROR) from None
