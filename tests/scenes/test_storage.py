import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import wgk
from wgk.core.errors import InputError
from wgk.io.dataset import read_dataset
from wgk.io.options import DataSource, InputFile, ReadOptions
from wgk.kmeans.initialization import Initialization
from wgk.motion.poses import Pose, make_rotation_matrix
from wgk.scenes.loading import create_dataset_scene
from wgk.scenes.presets.registry import PRESETS
from wgk.scenes.scene import DRAWING_TITLE, Recipe, Scene, TransformEdit, UserData
from wgk.scenes.storage import (
    MAX_LINK_LENGTH,
    decode_link,
    deserialize_scene,
    encode_link,
    serialize_scene,
)

DATA_DIRECTORY = Path(__file__).parents[1] / "data/scenes"
STORED_LINKS = {
    name: sample
    for file_name in ("v1-links.json", "v2-links.json", "feature-scaling-links.json")
    for name, sample in json.loads((DATA_DIRECTORY / file_name).read_text("utf-8")).items()
}
DOCUMENT_WITH_EVERY_NUMERIC_FIELD = {
    "wgk_scene": 1,
    "source": Recipe(sizes=(3, 3), dim=3).model_dump(mode="json"),
    "edits": [
        {"kind": "motion", "placements": [{"cluster": 0, "offset": [0, 0, 1], "turn": [0, 0, 1]}]},
        {"kind": "regroup", "codes": [0, 0, 0, 1, 1, 1]},
        {"kind": "change", "transform": "shrink", "strength": 0.5, "seed": 0, "push": 1},
    ],
}


def compute_signature(clustering):
    """Return numbers that depend on every point, distance and label."""
    values = clustering.points if clustering.dim else clustering.compute_distance_matrix()
    weights = np.cos(np.arange(values.size)).reshape(values.shape)
    return [(values * weights).sum(), np.abs(values).sum(), clustering.cost, clustering.n]


def encode_document(document):
    return base64.urlsafe_b64encode(zlib.compress(json.dumps(document).encode())).decode()


def create_two_file_scene():
    table = InputFile("table", b"id,x,y,note\np,0,5,a\nq,1,6,b\nr,,7,c\ns,9,9,d\n")
    labels = InputFile("second", b"id,zone\ns,2\np,1\nq,1\nr,2\n")
    options = ReadOptions(standardise=True, columns=("x", "y"))
    dataset = read_dataset(DataSource(table, options, labels))
    return create_dataset_scene(dataset, dataset.clustering)


def replace_each_number(value, replacement):
    """Yield one copy of a JSON value for each number in it, with that number replaced."""
    if isinstance(value, int | float):
        yield replacement
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for new_item in replace_each_number(value[key], replacement):
                value_copy = value.copy()
                value_copy[key] = new_item
                yield value_copy


@pytest.mark.parametrize("sample", STORED_LINKS.values(), ids=STORED_LINKS)
def test_stored_link_opens_to_same_points(sample):
    signature = compute_signature(decode_link(sample["link"]).clustering)
    assert signature == pytest.approx(sample["signature"], rel=1e-7, abs=1e-7)


def test_stored_links_cover_every_preset_and_transform():
    assert {*PRESETS, *wgk.TRANSFORMS} <= set(STORED_LINKS)


def test_stored_format_1_file_opens():
    scene = deserialize_scene((DATA_DIRECTORY / "v1-own.wgk.json").read_bytes())
    assert scene.clustering.points.tolist() == [[0.1, 0], [0, 1], [10, 2], [10, 3]]
    assert scene.clustering.labels.tolist() == ["é", "é", "b", "b"]
    assert (scene.source.title, scene.source.columns) == ("mine.csv", ("x", "y"))


def test_stored_format_2_file_opens():
    scene = deserialize_scene((DATA_DIRECTORY / "v2-table.wgk.json").read_bytes())
    assert scene.dataset.source == create_two_file_scene().dataset.source
    assert scene.clustering.labels.tolist() == [1, 1, 2]
    assert scene.axis_names == ("x (standardised)", "y (standardised)")


def test_user_data_round_trips_through_file_but_not_link():
    clustering = wgk.Clustering.from_distances([[0, 1 / 3], [1 / 3, 0]], [7, -2])
    scene = Scene(UserData(clustering, "distances"))
    restored = deserialize_scene(serialize_scene(scene)).clustering
    assert restored.distances.tolist() == clustering.distances.tolist()
    assert restored.labels.tolist() == [7, -2]
    with pytest.raises(InputError, match="your own data"):
        encode_link(scene)


def test_drawing_flag_round_trips():
    for title, is_drawing in ((DRAWING_TITLE, True), ("table.csv", False)):
        scene = Scene(UserData(Scene().clustering, title, is_drawing=is_drawing))
        assert deserialize_scene(serialize_scene(scene)).source.is_drawing == is_drawing


def test_table_and_read_options_round_trip():
    scene = create_two_file_scene()
    restored = deserialize_scene(serialize_scene(scene))
    assert restored.dataset.source == scene.dataset.source
    assert np.array_equal(restored.clustering.points, scene.clustering.points)


def test_scene_without_table_is_written_as_format_1():
    document = json.loads(serialize_scene(Scene(UserData(Scene().clustering, "drawn"))))
    assert (document["wgk_scene"], set(document)) == (1, {"wgk_scene", "source", "edits"})


def test_initialization_round_trips_through_link():
    scene = Scene().with_kmeans(Initialization(k=2, centres=((0, 0), (1, 1))))
    assert decode_link(encode_link(scene)) == scene
    assert json.loads(serialize_scene(scene))["wgk_scene"] == 2


def test_table_is_dropped_if_it_differs_from_stored_points():
    document = json.loads(serialize_scene(create_two_file_scene()))
    document["table"]["choices"]["standardise"] = False
    scene = deserialize_scene(json.dumps(document).encode())
    assert (scene.dataset, scene.clustering.n) == (None, 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("number", "is_valid_in_some_field"),
    [
        *((number, False) for number in (10**400, -(10**400), 1e308, float("nan"))),
        *((number, True) for number in (2**63 - 1, -(2**63), 1e100, 1e-320, -1, 0)),
    ],
    ids=lambda value: str(value)[:9],
)
def test_extreme_number_in_any_field_opens_or_raises_input_error(number, is_valid_in_some_field):
    inertias = []
    for document in replace_each_number(DOCUMENT_WITH_EVERY_NUMERIC_FIELD, number):
        try:
            inertias.append(decode_link(encode_document(document)).clustering.cost)
        except InputError:
            continue
    assert np.isfinite(inertias).all()
    assert bool(inertias) == is_valid_in_some_field


def test_link_holds_any_number_of_drags():
    rng = np.random.default_rng(0)
    scene = Scene(Recipe(sizes=tuple(range(5, 17)), dim=3))
    for drag_index in range(100):
        pose = Pose(rng.normal(size=3), make_rotation_matrix(rng.normal(size=3), 3))
        scene = scene.with_poses(scene.poses | {drag_index % 12: pose})
    code = encode_link(scene)
    assert len(scene.edits) == 1
    assert len(code) <= MAX_LINK_LENGTH
    assert np.array_equal(decode_link(code).clustering.points, scene.clustering.points)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"wgk_scene": 4, "more": 1}, "newer wgk"),
        ({"wgk_scene": 0}, "wgk_scene must be at least 1, got 0"),
        ({"source": {"kind": "recipe", "sizes": [10**9]}}, "points in a generated scene"),
        ({"source": {"kind": "recipe", "sizes": [10**400]}}, "sizes.0 is 10+…, out of range"),
        ({"source": {"kind": "recipe", "margin": 1e200}}, r"margin is 1e\+200, out of range"),
        ({"source": {"kind": "recipe", "dim": 10**6}}, "dim"),
        ({"source": {"kind": "preset", "name": "no_such_name"}}, "preset.*no_such_name"),
        (
            {"edits": [{"kind": "change", "transform": "scale", "strength": 1}] * 1001},
            "steps in one scene",
        ),
        (
            {"edits": [{"kind": "motion", "placements": [{"cluster": 9, "offset": [0, 0]}]}]},
            "cluster must be between 0 and 2, got 9",
        ),
        ({"edits": [{"kind": "regroup", "codes": [0, 1]}]}, "36 points but 2 labels"),
    ],
)
def test_invalid_link_error_names_cause(overrides, message):
    document = {"wgk_scene": 1, "source": {"kind": "recipe"}, "edits": []} | overrides
    with pytest.raises(InputError, match=message):
        decode_link(encode_document(document))


def test_corrupted_link_is_rejected_or_decodes_to_same_scene():
    scene = Scene().with_edit(TransformEdit(transform="shrink", strength=0.5))
    code = encode_link(scene)
    outcomes = set()

    @given(st.integers(0, len(code)), st.text(max_size=2), st.booleans())
    @example(len(code), "=", False)  # Base64 padding does not change the contents.
    @settings(max_examples=200, derandomize=True)
    def check_corruption(index, inserted_text, is_truncated):
        suffix = "" if is_truncated else code[index + 1 :]
        try:
            decoded_scene = decode_link(code[:index] + inserted_text + suffix)
        except InputError:
            outcomes.add("rejected")
        else:
            outcomes.add("accepted")
            assert decoded_scene == scene

    check_corruption()
    assert outcomes == {"accepted", "rejected"}


@pytest.mark.slow
def test_edited_file_is_rejected_or_can_be_certified():
    scalars = st.none() | st.integers(-3, 9) | st.floats() | st.text(max_size=4) | st.just(10**30)
    outcomes = set()

    @given(st.data())
    @settings(max_examples=200, derandomize=True)
    def check_edit(data):
        document = json.loads((DATA_DIRECTORY / "v1-own.wgk.json").read_bytes())
        if data.draw(st.booleans()):
            document["source"] = Recipe().model_dump()
        records = [document, document["source"], document["edits"][0]["placements"][0]]
        record = data.draw(st.sampled_from(records))
        field_name = data.draw(st.sampled_from(sorted(record)))
        record[field_name] = data.draw(scalars | st.lists(scalars, max_size=3))
        try:
            scene = deserialize_scene(json.dumps(document).encode())
        except InputError:
            outcomes.add("rejected")
        else:
            outcomes.add("accepted")
            json.dumps(wgk.certify(scene.clustering).to_dict(), allow_nan=False)

    check_edit()
    assert outcomes == {"accepted", "rejected"}
