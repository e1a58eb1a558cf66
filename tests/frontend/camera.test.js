import assert from "node:assert/strict";
import { test } from "node:test";
import { addScaled, Camera, dot } from "../../wgk/ui/frontend/canvas/camera.js";

function createCamera(properties = {}) {
  return Object.assign(new Camera(), { width: 800, height: 400, span: 10, center: [1, 2, 0] }, properties);
}

function assertClose(actual, expected, tolerance = 1e-9) {
  const isClose = (value, i) => Math.abs(value - expected[i]) <= tolerance;
  assert.ok(actual.length === expected.length && actual.every(isClose), `${actual} differs from ${expected}`);
}

test("toScreen puts the center in the middle, with y upward and equal axes", () => {
  const camera = createCamera();
  assertClose(camera.toScreen([1, 2]), [400, 200]);
  assertClose(camera.toScreen([2, 3]), [440, 160]);
});

test("the 3D basis is orthonormal", () => {
  const { basis } = createCamera({ dim: 3, yaw: 2.1, pitch: -0.8 });
  const gram = basis.flatMap((row) => basis.map((column) => dot(row, column)));
  assertClose(gram, [1, 0, 0, 0, 1, 0, 0, 0, 1]);
});

for (const dim of [2, 3]) {
  test(`toScene inverts toScreen in ${dim}D`, () => {
    const camera = createCamera({ dim });
    assertClose(camera.toScreen(camera.toScene(123, 45)), [123, 45]);
  });

  test(`zoom keeps the point under the pointer fixed in ${dim}D`, () => {
    const camera = createCamera({ dim });
    const point = camera.toScene(100, 300);
    camera.zoom(2.5, 100, 300);
    assertClose([camera.scale, ...camera.toScreen(point)], [100, 100, 300]);
  });

  test(`fit contains every ball and fills the view in ${dim}D`, () => {
    const camera = createCamera({ dim });
    const balls = [
      [...[-40, 3, 9].slice(0, dim), 5],
      [...[70, 20, -6].slice(0, dim), 12],
    ];
    const containsAll = () => balls.every((ball) => camera.containsBall(ball));
    assert.equal(containsAll(), false);
    camera.fit(balls);
    assert.equal(containsAll(), true);
    camera.zoom(1.6);
    assert.equal(containsAll(), false);
  });

  test(`getRotationMatrix rotates counterclockwise on screen in ${dim}D`, () => {
    const camera = createCamera({ dim, center: [0, 0, 0] });
    const rotated = camera.getRotationMatrix(Math.PI / 2).map((row) => dot(row, camera.basis[0]));
    assertClose(camera.toScreen(rotated), [400, 160]);
  });
}

test("fit gives a finite scale for a single point", () => {
  const camera = createCamera();
  camera.fit([[5, 5, 0]]);
  assertClose(camera.toScreen([5, 5]), [400, 200]);
});

test("toDragOffset follows the pointer, even when a plane is seen edge-on", () => {
  for (const pitch of [0, 0.55, -1, 1.55]) {
    for (const dragsVertically of [false, true]) {
      const camera = createCamera({ dim: 3, pitch, dragsVertically });
      assertClose(camera.toScreen(addScaled(camera.center, camera.toDragOffset(30, -20))), [430, 180]);
    }
  }
});

test("toDragOffset changes the height only when dragging vertically", () => {
  assertClose([createCamera({ dim: 3 }).toDragOffset(30, -20)[2]], [0]);
  assert.ok(createCamera({ dim: 3, dragsVertically: true }).toDragOffset(30, -20)[2] > 0);
});

test("panOrOrbit pans with the pointer in 2D and stops short of the pole in 3D", () => {
  const flatCamera = createCamera();
  flatCamera.panOrOrbit(15, -25);
  assertClose(flatCamera.toScreen([1, 2]), [415, 175]);
  const orbitCamera = createCamera({ dim: 3 });
  orbitCamera.panOrOrbit(0, 10_000);
  assert.ok(orbitCamera.pitch > 1.5 && orbitCamera.pitch < Math.PI / 2);
});

test("cloneWithSize keeps the visible region and leaves the original unchanged", () => {
  const camera = createCamera();
  assertClose(camera.cloneWithSize(200, 600).toScreen(camera.toScene(0, 0)), [0, 250]);
  assert.equal(camera.width, 800);
});

test("restore inverts serialize to within a tenth of a pixel, far from the origin", () => {
  const camera = createCamera({ dim: 3, yaw: 1.234567, span: 0.0123, center: [1e6 + 0.1234567, -3, 4] });
  const restored = createCamera({ dim: 3 });
  assert.equal(restored.restore(camera.serialize(42), 42), true);
  assertClose(restored.toScreen(camera.toScene(700, 50)), [700, 50], 0.1);
});

test("restore reads the released URL format and reports a different frame id", () => {
  const camera = createCamera();
  assert.equal(camera.restore("8_0.3_0.2_1_2_3_7", 42), false);
  assertClose([camera.span, camera.yaw, camera.pitch, ...camera.center], [8, 0.3, 0.2, 1, 2, 3]);
  assert.equal(camera.restore("8_0.3_0.2_1_2_3", 42), true);
});

test("restore rejects invalid text and leaves the camera unchanged", () => {
  for (const text of [null, "", "1_2_3", "0_0_0_0_0_0", "-1_0_0_0_0_0", "1_x_0_0_0_0", "1e999_0_0_0_0_0"]) {
    const camera = createCamera();
    assert.equal(camera.restore(text, 1), false);
    assert.deepEqual(camera, createCamera());
  }
});
