"""A tab of the machine's own Firefox, driven by WebDriver BiDi. Playwright needs its own build."""

import contextlib
import itertools
import json
import shutil
import subprocess

from websockets.sync.client import connect

from tests.programs import running, wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Left": "\ue012", "Up": "\ue013", "Right": "\ue014"}
_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "nimbus.rollouts.enabled": False,
}


@contextlib.contextmanager
def firefox(folder):
    """Yield a :class:`Tab`. Its profile and downloads go into ``folder``."""
    (profile := folder / "profile").mkdir()
    preferences = _PREFERENCES | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", 0]
    with running(command, stderr=subprocess.PIPE, text=True) as process:
        address = next(line for line in process.stderr if "BiDi listening" in line).split()[-1]
        with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=60) as socket:
            yield Tab(socket)


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, itertools.count(1), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv(120))).get("id") != number:
            if reply["params"].get("type") == "javascript":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def do(self, method, **parameters):
        """Any command that acts on a tab."""
        return self._send(method, context=self._context, **parameters)

    def _remote(self, script):
        target = {"context": self._context}
        reply = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, script):
        """The value of a script that gives a number, text or a truth value."""
        return self._remote(script).get("value")

    def _element(self, selector):
        return {"sharedId": self._remote(f"document.querySelector({selector!r})")["sharedId"]}

    def wait_for(self, selector):
        wait_until(lambda: self.evaluate(f"!!document.querySelector({selector!r})"))

    def pick(self, selector, paths):
        self.do("input.setFiles", element=self._element(selector), files=[*map(str, paths)])

    def click(self, selector, *offsets):
        """Press, move and release at these offsets from the element's centre."""
        self.evaluate(f"document.querySelector({selector!r}).scrollIntoView({{block: 'nearest'}})")
        origin = {"type": "element", "element": self._element(selector)}
        first, *rest = (
            {"type": "pointerMove", "origin": origin, "x": x, "y": y}
            for x, y in offsets or [(0, 0)]
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [first, down, *rest, up])

    def press(self, *keys):
        steps = itertools.product(keys, ("keyDown", "keyUp"))
        self._perform("key", [{"type": kind, "value": KEYS.get(key, key)} for key, kind in steps])

    def _perform(self, kind, actions):
        self.do("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}])
