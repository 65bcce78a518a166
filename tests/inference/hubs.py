"""A model hub on loopback, and a tiny method whose weights are on it."""

import contextlib
import hashlib
import http.server
import threading
import time

import numpy as np
import onnx.parser
from onnx.external_data_helper import set_external_data
from onnx.numpy_helper import from_array
from pydantic import InstanceOf

from popout.detectors.ranked_prior import RankedPrior
from popout.inference import Backbone, Model

REDNESS = np.float32([0.1, -0.05, -0.05]).reshape(1, 3, 1, 1)
WEIGHTS = b"its head" + REDNESS.tobytes() + bytes(5000)
TINY = Backbone("maker/tiny", "a" * 40, hashlib.sha256(WEIGHTS).hexdigest(), len(WEIGHTS), "MIT")


def graph():
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 17]>
        red (float[1, 3, H, W] image) => (float[1, 1, H, W] logits) { logits = Conv(image, w) }""")
    tensor = from_array(REDNESS, "w")
    set_external_data(tensor, "model.safetensors", offset=8, length=REDNESS.nbytes)
    tensor.ClearField("raw_data")
    model.graph.initializer.append(tensor)
    return model.SerializeToString()


class Red(RankedPrior):
    model: InstanceOf[Model] = Model.of(graph(), "red.onnx", TINY)

    @property
    def session(self):
        return self.model.session()

    def prepare(self, rgb):
        return {"image": rgb.transpose(2, 0, 1)[None]}

    def read_outputs(self, outputs):
        return outputs["logits"][0, 0] - 3, None


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers["User-Agent"]))
        served = any(self.path == f"/maker/tiny/resolve/{r}/model.safetensors" for r in hub.serves)
        self.send_response(200 if served else 404)
        self.send_header("X-Repo-Commit", TINY.revision)
        self.send_header("ETag", f'"{TINY.sha256}"')
        self.send_header("Content-Length", len(WEIGHTS) * served)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        time.sleep(self.server.delay)
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


class Hub(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.body, self.serves, self.delay = [], WEIGHTS, [TINY.revision], 0
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def downloads(self):
        return sum(verb == "GET" for verb, *_ in self.requests)

    def stop(self):
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def serving(folder, patch):
    """Yield a hub that this process and its children use, with empty caches under ``folder``."""
    from huggingface_hub import constants

    from popout.inference import model

    hub = Hub()
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    for name in ("POPOUT_MODELS", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        patch.delenv(name, raising=False)
    patch.setenv("HF_ENDPOINT", hub.url)
    patch.setenv("no_proxy", "127.0.0.1")
    patch.setenv("HF_HOME", str(folder / "home"))
    patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    patch.setattr(constants, "ENDPOINT", hub.url)
    patch.setattr(constants, "HF_HUB_OFFLINE", False)
    patch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE"):
        patch.setattr(constants, name, str(folder / name))
        patch.setenv(name, str(folder / name))
    model._session.cache_clear()
    try:
        yield hub
    finally:
        hub.stop()
