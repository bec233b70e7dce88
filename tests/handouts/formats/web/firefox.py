"""An installed Firefox, behind the few calls of Playwright's that the measuring tests make.

Playwright drives only its own build of Firefox, which Debian does not have. This speaks Marionette,
Firefox's own protocol: JSON on a local socket, each message after its length and a colon.
"""

import json
import os
import socket
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager
from types import SimpleNamespace

_PATIENCE = 120  # seconds, for a busy machine
_PREFERENCES = {
    "marionette.port": 0,  # any that is free
    "ui.useOverlayScrollbars": 1,  # as on a phone, they take no room
}
_KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Space": " ", "Home": "\ue011", "ArrowRight": "\ue014"}


@contextmanager
def launched(program, profile):
    """`profile` is an empty folder."""
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    # The size of a tab and its media are set from the browser's own window.
    command = [program, "--headless", "--marionette", "--remote-allow-system-access", "--no-remote"]
    with subprocess.Popen(
        [*command, "--profile", profile],
        env=os.environ | {"HOME": str(profile)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            line = socket.create_connection(("127.0.0.1", _port(profile, process)), _PATIENCE)
            with line, line.makefile("rb") as replies:
                yield Firefox(line, replies)
        finally:
            process.kill()


def _port(profile, process):
    file, end = profile / "MarionetteActivePort", time.monotonic() + _PATIENCE
    while not (file.exists() and file.read_text()):
        assert process.poll() is None and time.monotonic() < end, "Firefox did not start."
        time.sleep(0.05)
    return int(file.read_text())


class Firefox:
    def __init__(self, line, replies):
        self._line, self._replies = line, replies
        self._receive()  # its greeting
        self.send("WebDriver:NewSession")
        self.send("WebDriver:SetTimeouts", script=1000 * _PATIENCE)
        self.send("WebDriver:SetWindowRect", width=1300, height=1000)
        self.first_tab = self.send("WebDriver:GetWindowHandle")

    def new_page(self, viewport, color_scheme="light"):
        """One at a time: the newest takes every call."""
        return Tab(self, viewport, color_scheme)

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self._line.sendall(b"%d:%b" % (len(message), message))
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    def _receive(self):
        length = b"".join(iter(lambda: self._replies.read(1) or b":", b":"))
        return json.loads(self._replies.read(int(length)))


class Tab:
    def __init__(self, firefox, viewport, color_scheme):
        self._firefox, self._send, self._scheme = firefox, firefox.send, color_scheme
        self.keyboard = SimpleNamespace(press=self._press)
        self.mouse = SimpleNamespace(click=self._click)
        self._handle = self._send("WebDriver:NewWindow", type="tab")["handle"]
        self._send("WebDriver:SwitchToWindow", handle=self._handle)
        self.set_viewport_size(viewport)

    def set_viewport_size(self, size):
        box = "width: {width}px; height: {height}px; flex: none".format(**size)
        self._in_window(f"tab.style.cssText = '{box}'; tab.getBoundingClientRect()")

    def emulate_media(self, media):
        self._in_window(f"tab.browsingContext.mediumOverride = '{media}'")

    def goto(self, url):
        self._send("WebDriver:Navigate", url=url)
        self._in_window(f"tab.browsingContext.prefersColorSchemeOverride = '{self._scheme}'")

    def reload(self):
        self._send("WebDriver:Refresh")

    def evaluate(self, source, argument=None):
        """The value of an expression, or of a function given the argument."""
        script = (
            "const made = window.eval(arguments[0]);"
            "return typeof made === 'function' ? made(arguments[1]) : made"
        )
        return self._send("WebDriver:ExecuteScript", script=script, args=[source, argument])

    def screenshot(self):
        return b64decode(self._send("WebDriver:TakeScreenshot", full=False))

    def pdf(self):
        return b64decode(self._send("WebDriver:Print", shrinkToFit=False))

    def close(self):
        self._send("WebDriver:SwitchToWindow", handle=self._handle)
        self._send("WebDriver:CloseWindow")
        self._send("WebDriver:SwitchToWindow", handle=self._firefox.first_tab)

    def _press(self, key):
        self._act("key", *({"type": each, "value": _KEYS[key]} for each in ("keyDown", "keyUp")))

    def _click(self, x, y):
        press = ({"type": each, "button": 0} for each in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)}, *press)

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("WebDriver:PerformActions", actions=[source])

    def _in_window(self, script):
        self._send("Marionette:SetContext", value="chrome")
        script = f"const tab = gBrowser.selectedBrowser; {script}"
        self._send("WebDriver:ExecuteScript", script=script, args=[])
        self._send("Marionette:SetContext", value="content")
