# SPDX-License-Identifier: MIT
"""Headless Chromium, for pages on disk. `browser.py PAGE PICTURE` takes the README's picture."""
import json
import os
import shutil
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --disable-dev-shm-usage --hide-scrollbars "
         "--disable-lcd-text")
WIDTH, HEIGHT = 1200, 1100


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.driver.quit()

    def open(self, path, scheme="light", width=WIDTH, height=HEIGHT):
        self.url = Path(path).resolve().as_uri()
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.get("about:blank")
        self.requests()
        self.driver.get(self.url)
        # Charts are drawn in the first frame, when their width is known.
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def console(self):
        """What was logged since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """What was asked for since the last call."""
        messages = (json.loads(entry["message"])["message"]
                    for entry in self.driver.get_log("performance"))
        return [message["params"]["request"]["url"] for message in messages
                if message["method"] == "Network.requestWillBeSent"]

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)",
            selector)

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def point(self, selector, across, down=0.5):
        """Return actions that start by moving to these fractions of an element's size."""
        node = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
        return webdriver.ActionChains(self.driver, duration=0).move_to_element_with_offset(
            node, int((across - 0.5) * node.size["width"]), int((down - 0.5) * node.size["height"]))

    def hover(self, selector, across, down=0.5):
        """Return the text of the tip."""
        self.point(selector, across, down).perform()
        return self.find("#tip").text

    def tap(self, selector):
        """Touch an element's middle and lift the finger. Return the text of the tip."""
        x, y = self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center'});"
            "const box = arguments[0].getBoundingClientRect();"
            "return [box.x + box.width / 2, box.y + box.height / 2]", self.find(selector))
        for kind, points in ("touchStart", [{"x": x, "y": y}]), ("touchEnd", []):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent",
                                        {"type": kind, "touchPoints": points})
        return self.find("#tip").text

    def drag(self, selector, across, pixels):
        self.point(selector, across).click_and_hold().move_by_offset(pixels, 0).release().perform()


if __name__ == "__main__":
    with Browser() as browser:
        browser.open(sys.argv[1])
        bottom = browser.evaluate("document.querySelector('#latency .scroll').offsetTop")
        browser.open(sys.argv[1], height=bottom)
        browser.driver.save_screenshot(sys.argv[2])
