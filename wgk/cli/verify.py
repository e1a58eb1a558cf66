"""`wgk verify`: whether a certificate proves its lower bound for a table."""

from pathlib import Path
from typing import Annotated

import typer

from wgk.certification.verification.certificate import load_certificate, verify_claims
from wgk.certification.verification.schema import Certificate, parse_fields
from wgk.certification.wording import format_optimality_gap
from wgk.cli.read_options import TableArguments, with_table_arguments
from wgk.cli.terminal import print_text
from wgk.core.formatting import format_count
from wgk.io.options import ReadOptions


@with_table_arguments
def verify_table(
    table: TableArguments,
    certificate_path: Annotated[
        Path,
        typer.Argument(
            metavar="CERTIFICATE", exists=True, dir_okay=False, help="From check --certificate."
        ),
    ],
) -> None:
    """Verify a certificate. Exits with 0 only if its lower bound is proven for this data."""
    certificate = load_certificate(certificate_path)
    dataset = _apply_recorded_options(table, certificate).load_dataset()
    verification = verify_claims(dataset.clustering, certificate)

    lines = [
        f"Verified for {table.path.name} ({dataset.describe_shape()}): no partition into"
        f" {format_count(certificate.k, 'cluster')} has inertia below"
        f" {verification.lower_bound:.10g}."
    ]
    if certificate.optimal:
        lines.append("The labels in the certificate are optimal.")
    elif certificate.excess is not None:
        gap = format_optimality_gap(certificate.excess)
        lines.append(f"The labels in the certificate are {gap}.")
    if verification.is_recomputed:
        lines.append(
            "The certificate has no evidence that suffices for the method"
            f" {certificate.lower_bound_method!r}, so wgk repeated its own computation."
        )
    else:
        lines.append("The evidence was checked independently of the solver.")
    print_text("\n".join(lines))


def _apply_recorded_options(table: TableArguments, certificate: Certificate) -> TableArguments:
    """Read the table as the certificate says, except where the command line gives an option."""
    options = dict(certificate.choices)
    if certificate.labels_file:
        # The labels file decides which rows are left out. It is sought beside the table only.
        labels_path = table.path.parent / Path(certificate.labels_file).name
        if labels_path.is_file():
            options["labels"] = str(labels_path)
    options |= table.options.model_dump(exclude_defaults=True)
    return TableArguments(table.path, parse_fields(ReadOptions, options))
