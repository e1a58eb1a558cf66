"""`wgk check`: whether the clustering in a table is optimal."""

from pathlib import Path
from typing import Annotated

import typer

from wgk.analysis.evaluation import (
    DatasetEvaluation,
    evaluate_dataset,
    format_contingency_table,
)
from wgk.analysis.required_separation import compute_required_spreads
from wgk.certification.answer import Answer
from wgk.certification.feature_scale import describe_dominant_feature
from wgk.certification.methods import METHODS
from wgk.certification.report import Report, validate_effort
from wgk.cli.common_options import EffortOption, ForceOption, JsonOption
from wgk.cli.files import OutputFiles
from wgk.cli.read_options import TableArguments, describe_ineffective_options, with_table_arguments
from wgk.cli.terminal import align_rows, print_text, show_progress
from wgk.core.assignment import find_changed_points
from wgk.core.errors import InputError
from wgk.core.formatting import format_ratio


@with_table_arguments
def check_table(
    table: TableArguments,
    save: Annotated[
        Path | None,
        typer.Option(help="Write your table with the lowest-inertia labels as a new last column."),
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(help="Write the JSON, with the evidence for the lower bound.")
    ] = None,
    shows_criteria: Annotated[
        bool, typer.Option("--criteria", help="List the criteria even if the optimum is proven.")
    ] = False,
    effort: EffortOption = 1.0,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Check whether a clustering is optimal. Exits with 0 whatever the result."""
    from wgk.io.export import choose_delimiter, format_json
    from wgk.io.labelled_table import export_labelled_table

    delimiter = choose_delimiter(save) if save else None
    outputs = OutputFiles([save, certificate], table.input_paths, force)
    if certificate and certificate.suffix.lower() in (".csv", ".tsv", ".xlsx", ".pdf"):
        raise InputError(f"--certificate writes JSON: name the file {certificate.stem}.json.")
    effort = validate_effort(effort)
    dataset = table.load_dataset()
    with show_progress("Clustering") as draw_bar:
        evaluation = evaluate_dataset(dataset, effort, draw_bar)
    report = evaluation.report
    answer, was_interrupted = _compute_answer(report)
    spreads = compute_required_spreads(report.clustering) if answer.optimal is None else {}

    notes = [*dataset.describe_reading(), *describe_ineffective_options(dataset)]
    if warning := describe_dominant_feature(dataset.clustering, dataset.columns):
        notes.append(f"{warning} Consider --standardise.")
    if evaluation.selection:
        notes.append(evaluation.selection.note)
    if was_interrupted:
        notes.append("The solver was interrupted, so this is the lower bound reached so far.")
    headline = f"{dataset.describe_subject(report.clustering.k)}. {answer.sentence()}"
    k_choice = evaluation.selection and evaluation.selection.choice
    details = dataset.to_dict() | {
        "headline": headline,
        "effort": effort,
        "points_moved": len(find_changed_points(answer.clustering, answer.best.codes)),
        "spread_needed": spreads,
        "choice_of_k": k_choice.to_dict() if k_choice else None,
        "notes": notes,
    }
    if save:
        outputs.write(save, export_labelled_table(dataset, answer.best, delimiter))
    if certificate:
        outputs.write(certificate, format_json(report.certificate(answer) | details))
    if as_json:
        typer.echo(format_json(report.to_dict(answer) | details))
        return
    lines = [headline, *_explain_answer(answer, save), "", *notes]
    lines += _format_statistics(evaluation, answer)
    if shows_criteria or not answer.is_best_proven:
        lines += ["", report.table()]
    lines += [
        f"For {name}, the clusters would have to be {format_ratio(factor)} as far apart."
        for name, factor in spreads.items()
    ]
    print_text("\n".join(lines))


def _compute_answer(report: Report) -> tuple[Answer, bool]:
    """Return the answer, and whether Ctrl+C interrupted the solver."""
    with show_progress("Raising the lower bound") as draw_bar:

        def report_progress(answer: Answer) -> None:
            detail = f"lower bound {answer.lower_bound:.6g}, inertia {answer.best.cost:.6g}"
            draw_bar(answer.progress, detail)

        try:
            return report.answer(watch=report_progress), False
        except KeyboardInterrupt:
            return report.reached, True


def _explain_answer(answer: Answer, saved_path: Path | None) -> list[str]:
    """Return the lines below the headline: the proof or the improvement, and the next step."""
    lines = []
    if answer.proof:
        lines.append(f"Proof: {answer.proof} ({METHODS[answer.proof].source}).")
    elif answer.cheaper:
        lines += ["", *align_rows(format_contingency_table(answer.clustering, answer.best)), ""]
    if not answer.is_best_proven and answer.next_effort:
        lines.append(f"Add --effort {answer.next_effort:g} to tighten the lower bound.")
    if saved_path:
        labels = "the lower-inertia labels" if answer.cheaper else "these labels"
        lines.append(f"Wrote your table to {saved_path}, with {labels} in a last column, label.")
    elif answer.cheaper:
        lines.append("Add --save FILE to write your table with the lower-inertia labels.")
    return lines


def _format_statistics(evaluation: DatasetEvaluation, answer: Answer) -> list[str]:
    k_choice = evaluation.selection and evaluation.selection.choice
    method = f" ({METHODS[answer.method].title})" if answer.method else ""
    return [
        *(["", k_choice.format_table()] if k_choice else []),
        "",
        f"k = {answer.clustering.k}, inertia (within-cluster sum of squares) = {answer.cost:.10g}",
        f"Lower bound on the inertia of any clustering = {answer.lower_bound:.10g}{method}",
    ]
