"""A drag, a slider, a lesson step and a download in Firefox and in WebKit, Safari's engine."""

import html
import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.conftest import skip_missing_tool
from tests.browser.test_standalone import write_file


def find_executable(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or skip_missing_tool(f"{names[0]} is missing: .ci/run shows how to install it.")


@contextmanager
def launch_firefox(download_directory):
    options = webdriver.FirefoxOptions()
    options.binary_location = find_executable("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)  # Use browser.download.dir.
    options.set_preference("browser.download.dir", str(download_directory))
    with webdriver.Firefox(
        options, webdriver.FirefoxService(find_executable("geckodriver"))
    ) as driver:
        yield driver


@contextmanager
def launch_webkit(download_directory):
    driver_path = find_executable("WebKitWebDriver")
    (download_directory / "user-dirs.dirs").write_text(f'XDG_DOWNLOAD_DIR="{download_directory}"\n')
    command = [find_executable("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display_server:
        try:
            environment = {
                "DISPLAY": f":{display_server.stdout.readline().strip()}",
                "XDG_CONFIG_HOME": str(download_directory),
            }
            service = webdriver.WebKitGTKService(driver_path, env=os.environ | environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            display_server.terminate()


class BrowserSession:
    def __init__(self, driver, download_directory):
        self.driver = driver
        self.download_directory = download_directory
        self.wait = WebDriverWait(driver, 60, 0.2, [StaleElementReferenceException])

    def wait_until(self, condition):
        return self.wait.until(lambda _: condition())

    def find_element(self, selector):
        return self.wait_until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def wait_for_text(self, selector, text):
        self.wait_until(lambda: text in self.find_element(selector).text)

    def click_button(self, label):
        path = f"//button[not(@disabled)][.//p[.='{label}']]"
        self.wait_until(lambda: self.driver.find_element(By.XPATH, path).click() is None)

    def drag_horizontally(self, element, distance, start_offset=0):
        actions = webdriver.ActionChains(self.driver, duration=30)
        actions.move_to_element_with_offset(element, start_offset, 0).click_and_hold()
        for _ in range(4):
            actions.move_by_offset(round(distance / 4), 0)
        actions.release().perform()

    def drag_first_cluster(self, fraction):
        """Drag cluster 0 horizontally by `fraction` of its distance to cluster 1."""
        self.wait_for_text(".wgk-map-caption", "map")
        first, second = (self.find_element(f'[data-cluster="{code}"]') for code in (0, 1))
        # WebKit's driver refuses `rect` for an inert element, such as a fixed cluster's handle.
        script = "return [...arguments].map((element) => element.getBoundingClientRect().x)"
        first_x, second_x = self.driver.execute_script(script, first, second)
        self.drag_horizontally(first, fraction * (second_x - first_x))

    def read_download(self, pattern):
        return self.wait_until(
            lambda: next(
                (path.read_bytes() for path in self.download_directory.glob(pattern)), None
            )
        )


@pytest.fixture(scope="module", params=[launch_firefox, launch_webkit], ids=["firefox", "webkit"])
def session(request, tmp_path_factory):
    download_directory = tmp_path_factory.mktemp("downloads")
    with request.param(download_directory) as driver:
        driver.set_window_size(1366, 850)
        yield BrowserSession(driver, download_directory)


def test_drag_updates_verdict_and_url(session, server):
    session.driver.get(server.url)
    session.find_element('[data-guarantee="wide_gap"]')
    session.drag_first_cluster(0.5)
    session.find_element('[data-guarantee="proven"]')
    session.wait_until(lambda: "s=" in session.driver.current_url)


def test_slider_completes_lesson_step(session, server):
    session.driver.get(server.build_url(page="lessons", view="lesson=repair"))
    session.wait_for_text(".wgk-headline", "Proven optimal")
    slider = session.find_element("input[type=range]")
    width = slider.rect["width"]
    session.drag_horizontally(slider, width / 2, start_offset=round(8 - width / 2))
    session.wait_for_text(".st-key-wgk-answer", "Done.")


def test_lesson_step_persists_and_is_submitted(session, server):
    session.driver.get(server.build_url(page="lessons", view="lesson=far-enough&step=3"))
    session.drag_first_cluster(0.16)
    session.wait_for_text(".st-key-wgk-answer", "Done.")
    session.click_button("Next")
    session.wait_until(lambda: "step=4" in session.driver.current_url)
    session.driver.back()
    session.wait_for_text(".st-key-wgk-answer", "Done.")
    session.driver.get(server.build_url(page="lessons", view="lesson=far-enough&step=hand-in"))
    session.wait_for_text(".st-key-wgk-review", "✓ Done")
    session.find_element("input[type=text]").send_keys("Ann")
    session.click_button("Continue")
    session.click_button("Save submission")
    submission = json.loads(session.read_download("*Ann.json"))
    assert submission["steps"][2]["scene"]["edits"][0]["kind"] == "motion"


def open_standalone_file(session, directory, path, sample_count):
    """Yield twice: with the file open from disk, and then in a sandboxed iframe."""
    session.driver.get(write_file(directory, path, sample_count))
    yield
    document = html.escape((directory / "view.html").read_text("utf-8"))
    frame = f'<iframe sandbox="allow-scripts" width="1200" height="620" srcdoc="{document}">'
    (directory / "notes.html").write_text(f'<meta charset="utf-8">{frame}</iframe>', "utf-8")
    session.driver.get((directory / "notes.html").as_uri())
    session.driver.switch_to.frame(0)
    yield


def test_standalone_cluster_drags(session, tmp_path):
    for _ in open_standalone_file(session, tmp_path, "", 150):
        session.find_element('[data-view="membership"] .main-svg')
        session.drag_first_cluster(0.5)
        session.find_element('[data-guarantee="proven"]')


def test_standalone_slider_changes_the_verdict(session, tmp_path):
    for _ in open_standalone_file(session, tmp_path, "generate", 9):
        session.wait_for_text(".wgk-headline", ": met")
        slider = session.find_element(".wgk-slider input")
        session.drag_horizontally(slider, -0.45 * slider.rect["width"])
        session.wait_for_text(".wgk-headline", ": not met")


def test_standalone_centroid_drags_and_its_run_ends(session, tmp_path):
    selector = '[data-centroid="0"][style*=transform]'
    for _ in open_standalone_file(session, tmp_path, "kmeans", 20):
        handle = session.find_element(selector)
        distance = -200 if handle.rect["x"] > 400 else 200
        initial_x = handle.rect["x"]
        session.drag_horizontally(handle, distance)
        session.find_element(".wgk-playground:not([data-editing])")
        assert (session.find_element(selector).rect["x"] - initial_x) / distance > 0.4
        session.find_element(".wgk-player input").send_keys(Keys.END)
        session.find_element(".wgk-playground[data-ended]")
