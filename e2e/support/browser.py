"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import contextlib
import itertools
import json
import os
import select
import shutil
import subprocess

import pytest

from e2e.support import waiting

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--remote-debugging-pipe"),
)


class Page:
    def __init__(self, process):
        self._process, self._ids, self._buffer, self._session = process, itertools.count(1), b"", {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        number = next(self._ids)
        self._process.stdin.write(
            json.dumps({"id": number, "method": method, "params": params, **self._session}).encode() + b"\0"
        )
        while (message := self._receive()).get("id") != number:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def open(self, url, *, width=1440, height=900, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=url)

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")

    def click(self, selector):
        """As soon as it is there."""
        waiting.wait_for(lambda: self.evaluate(f"document.querySelector({json.dumps(selector)}).click() ?? true"))

    def box(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def shows(self, selector):
        """Whether its middle is on the screen, with nothing over it."""
        return self.evaluate(
            f"""(element => {{
                const box = element?.getBoundingClientRect();
                const top = box && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
                return !!top && element.contains(top);
            }})(document.querySelector({json.dumps(selector)}))"""
        )

    def mouse(self, action, box):
        """`action` is "Pressed" or "Released"."""
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", button="left", clickCount=1, **middle)

    def press(self, key):
        enter = {"text": "\r", "windowsVirtualKeyCode": 13} if key == "Enter" else {}
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **enter)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def type(self, selector, text):
        """In place of what the field holds, as soon as it is there."""
        waiting.wait_for(lambda: self.evaluate(f"document.querySelector({json.dumps(selector)}).select() ?? true"))
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.call("Input.insertText", text=text)

    def choose(self, selector, value):
        """In a menu."""
        change = f"menu.value = {json.dumps(value)}; menu.dispatchEvent(new Event('change'))"
        self.evaluate(f"(menu => {{ {change} }})(document.querySelector({json.dumps(selector)}))")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def _receive(self):
        while b"\0" not in self._buffer:
            assert select.select([self._process.stdout], [], [], waiting.TIMEOUT)[0], "Chromium does not answer"
            if not (chunk := self._process.stdout.read(2**16)):
                raise RuntimeError("Chromium has exited")
            self._buffer += chunk
        message, self._buffer = self._buffer.split(b"\0", 1)
        return json.loads(message)


@contextlib.contextmanager
def page(profile):
    # Chrome first: since Ubuntu 23.10, AppArmor lets it start its sandbox, but not a Chromium that came unpackaged.
    program = shutil.which("google-chrome") or shutil.which("chromium") or pytest.fail("no browser: run `make e2e`")
    flags = [*_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0), "about:blank"]
    # Chromium reads commands from descriptor 3, and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()
