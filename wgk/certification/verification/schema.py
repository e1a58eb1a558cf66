"""The fields of a certificate that verification reads. Other fields are ignored."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from wgk.certification.answer import MAX_EFFORT
from wgk.core.errors import InputError

# Far above any squared distance of valid data, and far enough below overflow to sum and multiply.
_MAX_VALUE = 1e220
type _Real = Annotated[float, Field(ge=-_MAX_VALUE, le=_MAX_VALUE)]
type _NonNegativeReal = Annotated[float, Field(ge=0, le=_MAX_VALUE)]


class _Schema(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Certificate(_Schema):
    """The claims of a certificate, and the data and labels that they are about."""

    data_sha256: str
    metric: Literal["euclidean", "precomputed"]
    n: int
    dim: int | None
    k: int
    labels: list[str]
    cost: float
    cheaper_labels: list[str] | None
    cheaper_cost: float | None
    optimal: bool | None
    lower_bound: _NonNegativeReal
    lower_bound_method: str | None
    excess: float | None
    effort: Annotated[float, Field(gt=0, le=MAX_EFFORT)]
    evidence: dict[str, Any]
    columns: list[str] = []
    choices: dict[str, Any] = {}
    labels_file: str | None = None


class LagrangianEvidence(_Schema):
    """The dual variable of each row."""

    prices: list[_Real]


class SubspaceEvidence(_Schema):
    """A linear map of shape (dim, subspace_dim), and a bound for the mapped points."""

    transform: list[list[_Real]]
    subspace_method: str
    subspace_bound: _NonNegativeReal
    subspace_evidence: dict[str, Any]
    residual_bound: _NonNegativeReal


class SdpBranch(_Schema):
    """The two cases of a pair of points: in the same cluster, or in different clusters."""

    pair: tuple[NonNegativeInt, NonNegativeInt]
    added_squared: _Real
    must_link: SdpNode
    cannot_link: SdpNode


class SdpNode(_Schema):
    """The multipliers of one node of the branching tree. An ancestor's may stand in for them."""

    multipliers: list[list[_NonNegativeReal]] | None = None
    cuts: list[tuple[NonNegativeInt, NonNegativeInt, Annotated[int, Field(ge=-1)]]] = []
    cut_weights: list[_NonNegativeReal] = []
    branch: SdpBranch | None = None


class SdpPart(SdpNode):
    """The root node for a subset of the rows."""

    rows: Annotated[list[NonNegativeInt], Field(min_length=1)]
    groups: list[NonNegativeInt] | None = None


class SdpEvidence(_Schema):
    """Disjoint subsets of the rows, and the cap on squared distances."""

    parts: Annotated[list[SdpPart], Field(min_length=1)]
    largest_squared: _NonNegativeReal


def parse_fields[SchemaT: BaseModel](schema: type[SchemaT], fields: object) -> SchemaT:
    """Validate `fields`, and raise an `InputError` that names the first invalid one."""
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        first_error = error.errors()[0]
        location = ".".join(map(str, first_error["loc"])) or "the top level"
        if first_error["type"] == "missing" and location == "data_sha256":
            raise InputError(
                "The certificate has no data_sha256. Write it again with `wgk check --certificate`"
                " or `report.certificate()` of wgk 0.3 or later."
            ) from None
        raise InputError(f"Invalid certificate at {location}: {first_error['msg']}.") from None
