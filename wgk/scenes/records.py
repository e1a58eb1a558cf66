"""The base class and the number types of everything that a scene file stores."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from wgk.core.limits import MAX_MAGNITUDE

# JSON numbers are unbounded, and would overflow in NumPy before any later check could reject them.
BoundedInt = Annotated[int, Field(ge=-(2**63), lt=2**63)]
BoundedFloat = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]


class StoredModel(BaseModel):
    """Base class of stored records. Their field names and defaults are part of the file format."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
