"""`wgk generate` and `wgk derive`: data sets whose optimal clustering is known."""

from pathlib import Path
from typing import Annotated

import typer

from wgk.analysis.evaluation import evaluate_dataset
from wgk.certification.criteria import CRITERIA
from wgk.certification.report import certify
from wgk.cli.common_options import EffortOption, ForceOption, JsonOption
from wgk.cli.files import OutputFiles
from wgk.cli.read_options import TableArguments, describe_ineffective_options, with_table_arguments
from wgk.cli.terminal import print_text, show_progress
from wgk.core.errors import InputError
from wgk.core.formatting import format_count
from wgk.datasets.derivation import derive
from wgk.datasets.generators import SHAPES, make_clusters
from wgk.datasets.overlapping import make_overlapping, shuffled

_CriterionOption = Annotated[
    str, typer.Option("--criterion", "--separation", help=f"One of {', '.join(CRITERIA)}.")
]
_SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same output.")]
_OUTPUT_FLAGS = ("--out", "--output", "-o")


def generate_dataset(
    context: typer.Context,
    sizes: Annotated[str, typer.Option(help="Number of points in each cluster.")] = "12,12,12",
    dim: Annotated[int, typer.Option(help="Number of features.")] = 2,
    criterion: _CriterionOption = "variational",
    margin: Annotated[
        float,
        typer.Option(help="The criterion's separation ratio minus 1; negative for a near miss."),
    ] = 0.2,
    radii: Annotated[str, typer.Option(help="One radius for all clusters, or one for each.")] = "1",
    shapes: Annotated[
        str, typer.Option(help=f"One for all clusters, or one for each: {', '.join(SHAPES)}.")
    ] = "ball",
    overlap: Annotated[
        bool,
        typer.Option(
            "--overlap",
            "--overlapping",
            help="Overlapping Gaussian clusters, labelled with the proven optimum.",
        ),
    ] = False,
    spacing: Annotated[
        float, typer.Option(help="With --overlap: standard deviations between the means.")
    ] = 3.0,
    effort: EffortOption = 1.0,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="Shuffle the rows.")] = False,
    seed: _SeedOption = 0,
    output: Annotated[
        Path | None, typer.Option(*_OUTPUT_FLAGS, help="Default: standard output.")
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write clusters that meet a criterion, or that overlap, as CSV with a column named label."""
    from wgk.io.export import choose_delimiter, format_clustering_csv, format_json

    if as_json and not output:
        raise InputError("--json prints the certificate, so the CSV needs --out FILE.")
    for name in ("criterion", "margin", "radii", "shapes") if overlap else ("spacing",):
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT":
            relation = "with" if overlap else "without"
            raise InputError(f"--{name} has no meaning {relation} --overlap.")
    delimiter = choose_delimiter(output) if output else None
    outputs = OutputFiles([output], overwrite=force)
    cluster_sizes = _parse_list("--sizes", sizes, int)
    if overlap:
        with show_progress("Proving optimality") as draw_bar:
            report = make_overlapping(
                cluster_sizes, dim, spacing, seed, shuffle=shuffle, effort=effort, progress=draw_bar
            )
    else:
        clustering = make_clusters(
            cluster_sizes,
            dim,
            criterion,
            margin,
            seed,
            radii=_parse_list("--radii", radii, float),
            shapes=shapes.split(","),
        )
        report = certify(shuffled(clustering, seed) if shuffle else clustering, effort=effort)
    csv_text = format_clustering_csv(report.clustering, delimiter=delimiter or ",")
    if not output:
        typer.echo(csv_text, nl=False)
        return
    outputs.write(output, csv_text)
    points = format_count(report.clustering.n, "point")
    summary = f"Wrote {points} in {format_count(report.clustering.k, 'cluster')} to {output}."
    print_text(format_json(report.to_dict()) if as_json else summary)


def _parse_list[Number: (int, float)](option: str, text: str, parse: type[Number]) -> list[Number]:
    try:
        return [parse(item) for item in text.split(",")]
    except ValueError:
        raise InputError(f"{option} must be comma-separated numbers; got {text!r}.") from None


@with_table_arguments
def derive_datasets(
    table: TableArguments,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="Number of data sets.")] = 10,
    criterion: _CriterionOption = "variational",
    output_directory: Annotated[
        Path, typer.Option(*_OUTPUT_FLAGS, file_okay=False, help="The output directory.")
    ] = Path("derived"),
    seed: _SeedOption = 0,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Derive data sets from a labelled one, by random rigid motions that keep a criterion."""
    from wgk.io.export import format_clustering_csv, format_json

    paths = [output_directory / f"set-{number:03}.csv" for number in range(1, count + 1)]
    outputs = OutputFiles(paths, table.input_paths, force, create_directories=True)
    dataset = table.load_dataset()
    with show_progress("Clustering") as draw_bar:
        evaluation = evaluate_dataset(dataset, progress=draw_bar)
    original = evaluation.report.clustering
    derived_sets = derive(original, count, criterion, rng=seed)
    with show_progress("Deriving") as draw_bar:
        for index, (path, clustering) in enumerate(zip(paths, derived_sets, strict=True)):
            draw_bar(index / count)
            outputs.write(path, format_clustering_csv(clustering, dataset.feature_names))
    notes = [
        f"{dataset.describe_subject(original.k)}.",
        *dataset.describe_reading(),
        *describe_ineffective_options(dataset),
        *([evaluation.selection.note] if evaluation.selection else []),
        derived_sets.note,
        f"Wrote {format_count(count, 'set')} to {output_directory}, each checked for {criterion}.",
    ]
    summary = {
        "files": list(map(str, paths)),
        "criterion": criterion,
        "spread": derived_sets.spread,
        "notes": notes,
    }
    print_text(format_json(summary) if as_json else "\n".join(notes))
