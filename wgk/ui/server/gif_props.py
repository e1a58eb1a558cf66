"""The endpoint that encodes the frames of an animation as a GIF, and its limits."""

from typing import Annotated, TypedDict

from pydantic import Field

from wgk.ui.protocol import Endpoint, Message

MAX_FRAME_COUNT = 64  # `MAX_GIF_FRAMES` in frontend/runtime/gif_export.js.
MAX_FRAME_SIZE = (960, 540)
MAX_FRAME_CHARACTERS = 1_500_000


class GifRequest(Message):
    """PNG images of one size, in Base64."""

    frames: Annotated[
        list[Annotated[str, Field(max_length=MAX_FRAME_CHARACTERS)]],
        Field(min_length=1, max_length=MAX_FRAME_COUNT),
    ]
    frame_duration_ms: Annotated[int, Field(ge=20, le=5000)]


class GifResponse(TypedDict):
    gif: str  # In Base64.


ENCODE_GIF = Endpoint[GifRequest, GifResponse]("encode_gif", "background")
