"""The camera for which a standalone file's maps are laid out, against the browser's own."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from tests.browser.conftest import skip_missing_tool
from wgk.ui.server.routes import FRONTEND_DIRECTORY
from wgk.ui.standalone.camera import FittedCamera

SCRIPT = """
const { Camera } = await import(process.argv[1]);
const { balls, dim } = JSON.parse(process.argv[2]);
const camera = Object.assign(new Camera(), { dim, width: 576, height: 315 });
camera.fit(balls);
const pixels = balls.map((ball) => camera.toScreen(ball.slice(0, dim)));
console.log(JSON.stringify([pixels, [camera.toDragOffset(1, 0), camera.toDragOffset(0, 1)]]));
"""


@pytest.mark.parametrize("dim", [2, 3])
def test_fitted_camera_matches_the_script(dim):
    node = shutil.which("node") or skip_missing_tool("Node.js is missing. Install version 26.")
    balls = np.random.default_rng(dim).uniform(0.1, [9] * dim + [1], (5, dim + 1))
    module_url = (FRONTEND_DIRECTORY / "canvas/camera.js").as_uri()
    scene_json = json.dumps({"balls": balls.tolist(), "dim": dim})
    output = subprocess.check_output(
        [node, "--input-type=module", "-e", SCRIPT, module_url, scene_json]
    )
    expected_pixels, expected_basis = json.loads(output)
    camera = FittedCamera(balls, np.array([576.0, 315.0]))
    np.testing.assert_allclose(camera.to_screen(balls[:, :-1]), expected_pixels)
    np.testing.assert_allclose(camera.drag_basis, expected_basis, atol=1e-12)
