"""Encoding frames as a GIF, and the limits on them."""

import json
from base64 import b64decode, b64encode
from io import BytesIO

import pytest
from PIL import Image, ImageSequence

from wgk.ui.server.gif_props import MAX_FRAME_COUNT
from wgk.ui.server.rpc import SHARED_HANDLERS, handle_request


def encode_frame(color="white", size=(16, 9), image_format="PNG"):
    output = BytesIO()
    Image.new("RGB", size, color).save(output, image_format)
    return b64encode(output.getvalue()).decode()


def request_gif(frames):
    request_json = json.dumps({"frames": frames, "frame_duration_ms": 120})
    return handle_request(SHARED_HANDLERS["encode_gif"], request_json)


def test_gif_keeps_order_and_colors_and_holds_end_frames():
    colors = [(255, 255, 255), (250, 251, 250), (230, 159, 0), (0, 114, 178)]
    response = request_gif([encode_frame(color) for color in colors])
    with Image.open(BytesIO(b64decode(response["gif"]))) as gif:
        assert gif.info["loop"] == 0
        frames = [
            (frame.convert("RGB").getpixel((0, 0)), frame.info["duration"])
            for frame in ImageSequence.Iterator(gif)
        ]
    assert frames == list(zip(colors, [1500, 120, 120, 1500], strict=True))


@pytest.mark.parametrize(
    ("frames", "expected_message"),
    [
        ([], "Invalid request"),
        ([encode_frame()] * (MAX_FRAME_COUNT + 1), "Invalid request"),
        ([encode_frame(size=(961, 540))], "961 × 540 pixels; the limit is 960 × 540"),
        ([encode_frame(), encode_frame(size=(8, 8))], "the same size"),
        ([encode_frame(), encode_frame(image_format="JPEG")], "frames[1] is not a readable PNG"),
        ([encode_frame()[:60]], "frames[0] is not a readable PNG"),
        (["é"], "frames[0] is not a readable PNG"),
    ],
    ids=["empty", "count", "size", "mixed_sizes", "format", "truncated", "base64"],
)
def test_invalid_frames_are_refused(frames, expected_message):
    assert expected_message in request_gif(frames)["error"]
