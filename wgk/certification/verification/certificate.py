"""`verify_certificate`: the checks of a certificate's data, labels and claims."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wgk.certification.serialization import compute_data_hash
from wgk.certification.verification.bound_checks import (
    VERIFICATION_TOLERANCE,
    BoundClaim,
    verify_bound,
)
from wgk.certification.verification.schema import Certificate, parse_fields
from wgk.core.arguments import as_clustering
from wgk.core.clustering import Clustering
from wgk.core.errors import InputError


class Verification(NamedTuple):
    """A verified lower bound, and whether that took the solver because evidence was lacking."""

    lower_bound: float
    is_recomputed: bool


def verify_certificate(X: Any, certificate: Mapping[str, Any] | str | os.PathLike[str]) -> float:
    """Verify a certificate against its data, and return the lower bound that it proves.

    Evidence is checked with code that no solver shares. For a method that leaves none, such as a
    criterion or branch and bound, the computation is repeated.

    Parameters
    ----------
    X : array or DataFrame of shape (n, dim), or Clustering
        The points, or the distance matrix if the certificate is about one. A DataFrame may also
        have the column of labels.
    certificate : mapping or path
        The result of `Report.certificate`, or a JSON file from ``wgk check --certificate``.

    Returns
    -------
    float
        No clustering of `X` into the certificate's k clusters has lower inertia, to one part in
        10⁹. The certificate's `cost`, `optimal` and `excess` have been checked too.

    Raises
    ------
    InputError
        With the reason, if the certificate is invalid, is about other data, or does not prove its
        claims.

    Examples
    --------
    >>> import wgk
    >>> X = [[0, 0], [1, 2], [2, 0], [3, 2], [4, 0], [5, 2]]
    >>> certificate = wgk.certify(X, [0, 0, 0, 1, 1, 1]).certificate()
    >>> round(wgk.verify_certificate(X, certificate), 5)
    9.33333
    """
    claims = load_certificate(certificate)
    data = as_clustering(_select_features(X, claims), claims.metric)
    return verify_claims(data, claims).lower_bound


def load_certificate(certificate: Mapping[str, Any] | str | os.PathLike[str]) -> Certificate:
    """Validate a certificate, given as its fields or as the path of a JSON file."""
    if not isinstance(certificate, str | os.PathLike):
        return parse_fields(Certificate, certificate)
    try:
        fields = json.loads(Path(certificate).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the certificate as a JSON file: {error}") from None
    return parse_fields(Certificate, fields)


def verify_claims(data: Clustering, certificate: Certificate) -> Verification:
    """Check every claim of `certificate` about `data`, whose own labels are ignored."""
    if compute_data_hash(data) != certificate.data_sha256:
        raise InputError(
            f"The certificate is about other data: data_sha256 differs. It has n = {certificate.n}"
            f" and dim = {certificate.dim}; this data has n = {data.n} and dim = {data.dim}."
        )
    clustering = _check_labels(data, certificate, "labels", "cost")
    best_clustering = clustering
    if certificate.optimal is False:
        best_clustering = _check_labels(data, certificate, "cheaper_labels", "cheaper_cost")
        if best_clustering.cost >= clustering.cost:
            raise InputError("optimal is false, but cheaper_labels has no lower inertia.")

    lower_bound = certificate.lower_bound
    tolerance_factor = 1 + VERIFICATION_TOLERANCE
    if lower_bound > best_clustering.cost * tolerance_factor:
        raise InputError(
            f"The lower bound {lower_bound:.10g} is false: the labels have inertia"
            f" {best_clustering.cost:.10g}."
        )
    claimed_excess = 0 if certificate.optimal else certificate.excess
    if claimed_excess is not None and (
        clustering.cost > lower_bound * (1 + claimed_excess) * tolerance_factor
    ):
        raise InputError(
            f"The lower bound {lower_bound:.10g} is too far below the inertia"
            f" {clustering.cost:.10g} for optimal={certificate.optimal} and"
            f" excess={certificate.excess}."
        )
    claim = BoundClaim(
        best_clustering,
        lower_bound,
        certificate.lower_bound_method,
        certificate.evidence,
        certificate.effort,
    )
    return Verification(lower_bound, verify_bound(claim))


def _check_labels(
    data: Clustering, certificate: Certificate, labels_field: str, inertia_field: str
) -> Clustering:
    """Return `data` with the labels of one field, which must have the inertia of the other."""
    labels = getattr(certificate, labels_field) or []
    if len(labels) != data.n or len(set(labels)) != certificate.k:
        raise InputError(
            f"{labels_field} must put {data.n} rows into k = {certificate.k} clusters."
        )
    clustering = data.relabel(labels)
    claimed_inertia = getattr(certificate, inertia_field)
    if claimed_inertia is None or not math.isclose(
        clustering.cost, claimed_inertia, rel_tol=VERIFICATION_TOLERANCE
    ):
        raise InputError(
            f"{inertia_field} is {claimed_inertia}, but {labels_field} has inertia"
            f" {clustering.cost:.10g}."
        )
    return clustering


def _select_features(X: Any, certificate: Certificate) -> Any:
    """Drop the columns of a DataFrame that the certificate did not use as features."""
    if not hasattr(X, "select_dtypes") or X.shape[1] == (certificate.dim or certificate.n):
        return X
    if certificate.columns and set(certificate.columns) <= set(X.columns):
        return X[certificate.columns]
    return X[[name for name in X.columns if list(map(str, X[name])) != certificate.labels]]
