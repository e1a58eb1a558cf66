"""GIF encoding with Pillow. The browser draws the frames."""

from base64 import b64decode, b64encode
from io import BytesIO

import numpy as np
from PIL import Image

from wgk.core.errors import InputError
from wgk.core.validation import ProgressCallback
from wgk.ui.server.gif_props import MAX_FRAME_SIZE, GifRequest, GifResponse

# The first and last frames last at least this long, so that both can be read before the GIF loops.
_END_FRAME_DURATION_MS = 1500
_PALETTE_SIZE = 255  # One entry is left for the transparency of unchanged pixels.
_PALETTE_SAMPLE_STRIDE = 13  # Pixels.


def encode_gif(request: GifRequest, progress: ProgressCallback) -> GifResponse:
    """Return a looping GIF of `request.frames`.

    Raises
    ------
    InputError
        If a frame is not a PNG within `MAX_FRAME_SIZE`, or the frames differ in size.
    """
    # With one palette, colours do not flicker, and a frame stores only the pixels that change.
    # Frames are decoded twice, so that only one is held in full colour.
    sizes = set()
    sampled_pixels = []
    for index, encoded_frame in enumerate(request.frames):
        progress(index / len(request.frames) / 2)
        frame = _decode_frame(encoded_frame, index)
        sizes.add(frame.size)
        sampled_pixels.append(np.asarray(frame).reshape(-1, 1, 3)[::_PALETTE_SAMPLE_STRIDE].copy())
    if len(sizes) > 1:
        raise InputError("All frames must have the same size.")
    samples = Image.fromarray(np.concatenate(sampled_pixels))
    palette = samples.quantize(_PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, kmeans=4)
    colors = palette.getpalette() or []
    # Pillow matches a pixel by its top 6 bits, so white would be nearer to an off-white entry than
    # to white, unless the entries are truncated too.
    palette.putpalette([value & 0xFC for value in colors])
    frames = []
    for index, encoded_frame in enumerate(request.frames):
        progress(0.5 + index / len(request.frames) / 2)
        frame = _decode_frame(encoded_frame, index)
        frames.append(frame.quantize(palette=palette, dither=Image.Dither.NONE))
        frames[-1].putpalette(colors)
    durations = [request.frame_duration_ms] * len(frames)
    durations[0] = durations[-1] = max(request.frame_duration_ms, _END_FRAME_DURATION_MS)
    output = BytesIO()
    frames[0].save(
        output, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )
    return GifResponse(gif=b64encode(output.getvalue()).decode())


def _decode_frame(encoded_frame: str, index: int) -> Image.Image:
    """Return the frame in RGB. Its size is checked before it is decoded."""
    max_width, max_height = MAX_FRAME_SIZE
    try:
        with Image.open(BytesIO(b64decode(encoded_frame)), formats=["PNG"]) as image:
            if image.width <= max_width and image.height <= max_height:
                return image.convert("RGB")
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise InputError(f"frames[{index}] is not a readable PNG in Base64.") from None
    raise InputError(
        f"frames[{index}] is {image.width} × {image.height} pixels; the limit is"
        f" {max_width} × {max_height}."
    )
