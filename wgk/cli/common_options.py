"""Options that several commands have."""

from typing import Annotated

import typer

from wgk.certification.answer import MAX_EFFORT

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Overwrite existing files, but never an input.")
]
EffortOption = Annotated[
    float,
    typer.Option(
        help=f"Work spent on the lower bound: 1 is about ten seconds at worst, up to {MAX_EFFORT}."
    ),
]
