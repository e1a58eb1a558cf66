"""A visitor without a browser, which speaks Streamlit's protocol and wgk's request protocol."""

import asyncio
import json
import math
import random
import time

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

import wgk
from wgk.scenes.storage import encode_link

BROWSED_PATHS = [
    *("", "generate", "transform", "axioms", "seeding", "kmeans", "data", "lessons"),
    *("lessons?lesson=balls", "lessons?lesson=far-enough&step=2", "kmeans?view=ideal"),
]
CLICKED_BUTTONS = ("Reinitialise", "Iris", "Show me")
MAP_CANVAS = {
    "origin": [-5, 10],
    "basis": [[0.025, 0], [0, -0.025]],
    "size": [870, 570],
    "cluster_discs": [],
}


def find_component(elements, module):
    components = (item.bidi_component for item in elements if item.HasField("bidi_component"))
    return next((item for item in components if json.loads(item.json)["module"] == module), None)


class SimulatedClient:
    """One session on its own scene. It asserts that every response describes that scene."""

    def __init__(self, server, scene, pause_scale=1):
        self.scene = scene
        self.verdict_latencies = []
        self.rerun_latencies = []
        self._pause_scale = pause_scale
        self._base_url = f"ws://127.0.0.1:{server.port}"
        self._random = random.Random(scene.source.seed)

    async def __aenter__(self):
        self._stream = await connect(
            f"{self._base_url}/_stcore/stream",
            subprotocols=["streamlit"],
            max_size=None,
            proxy=None,
            ping_interval=None,
        )
        return self

    async def __aexit__(self, *exception_info):
        await self._stream.close(1001)  # The code with which a browser closes a tab's sockets.

    async def rerun(self, path, component_id=None, **widget_state):
        """Rerun the page at `path`, and return the elements that it sends."""
        start_time = time.perf_counter()
        page_name, _, query = path.partition("?")
        request = BackMsg()
        request.rerun_script.page_name = page_name
        request.rerun_script.query_string = f"{query}&s={encode_link(self.scene)}".lstrip("&")
        if widget_state:
            request.rerun_script.widget_states.widgets.add(**widget_state)
        if component_id:
            request.rerun_script.widget_states.widgets.add(id=component_id, json_value="{}")
        await self._stream.send(request.SerializeToString())
        elements = []
        while True:
            message = ForwardMsg.FromString(await self._stream.recv())
            if message.HasField("script_finished"):
                break
            elements.append(message.delta.new_element)
        self.rerun_latencies.append(time.perf_counter() - start_time)
        for element in elements:
            assert not element.HasField("exception"), element
            assert element.alert.format != element.alert.ERROR, element
            assert 'class="wgk-text wgk-error"' not in element.html.body, element
        return elements

    async def send_event(self, path, component, **event):
        """Send an event as a component does, and assert that the rerun acknowledges it."""
        event_id = str(self._random.random())
        elements = await self.rerun(
            path,
            component.id,
            id=_make_trigger_id(component.id, "events"),
            json_trigger_value=json.dumps(
                [{"event": "event", "value": event | {"event_id": event_id}}]
            ),
        )
        assert any(event_id in element.bidi_component.json for element in elements)
        return elements

    async def run_browsing(self, deadline):
        """Open random pages, and use a control twice on each. A query needs a new session."""
        path = ""
        while time.perf_counter() < deadline:
            previous_path = path
            path = self._random.choice(BROWSED_PATHS)
            if "?" in previous_path + path:
                await self.__aexit__()
                await self.__aenter__()
            elements = await self.rerun(path)
            for _ in range(2):
                await asyncio.sleep(self._pause_scale * self._random.uniform(2, 6))
                elements = await self._use_control(path, elements)

    async def _use_control(self, path, elements):
        if sliders := find_component(elements, "components/sliders"):
            slider = self._random.choice(json.loads(sliders.json)["sliders"])
            value = round(self._random.uniform(max(slider["low"], 0), slider["high"]), 1)
            return await self.send_event(path, sliders, values={slider["name"]: value})
        for element in elements:
            if element.button.label in CLICKED_BUTTONS:
                return await self.rerun(path, id=element.button.id, trigger_value=True)
        return elements

    async def run_dragging(self, deadline):
        """Repeat a drag of about 3 s at 30 requests per second, a release, and a pause of 1 s."""
        editor = find_component(await self.rerun(""), "move/drag_editor")
        props = json.loads(editor.json)
        state = {"token": props["token"], "poses": props["poses"]}
        async with connect(f"{self._base_url}/wgk/live", proxy=None, ping_interval=None) as socket:

            async def request(endpoint, **fields):
                await socket.send(json.dumps({"endpoint": endpoint, **state, **fields}))
                response = json.loads(await socket.recv())
                assert "error" not in response, response
                return response

            while time.perf_counter() < deadline:
                offsets = await self._drag_cluster(request, state["poses"][0])
                await self.send_event("", editor, action="commit_poses", **state)
                await request("distance_profile")
                await request("check_optimality")
                if self._random.random() < 1 / 3:  # As after a rotation or a change of selection.
                    await request("region_map", **MAP_CANVAS)
                await request("drag_path", path=offsets)
                await asyncio.sleep(1)

    async def _drag_cluster(self, request, pose):
        offsets = []
        for _ in range(self._random.randint(70, 110)):
            start_time = time.perf_counter()
            pose["offset"] = [4 + 4 * math.sin(start_time), self._random.random()]
            offsets.append(pose["offset"])
            evaluation = await request("evaluate_poses", includes_table=False)
            self.verdict_latencies.append(time.perf_counter() - start_time)
            if len(offsets) % 3 == 0:
                await request("seeding_probability")
            await asyncio.sleep(start_time + 1 / 30 - time.perf_counter())
        expected_gap = wgk.move(self.scene.clustering, 0, offsets[-1]).gap
        reported_gap = float(evaluation["criterion_states"]["variational"]["value"])
        assert math.isclose(reported_gap, expected_gap, rel_tol=1e-6)
        return offsets
