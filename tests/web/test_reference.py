import html
import json
import re
import shlex
import shutil
import subprocess

import pytest
from fastapi import FastAPI
from PIL import Image

from popout.actions import ACTIONS
from tests.scenes import encoded
from tests.web.apps import BODY, PHOTO, cold_app, listening, start


@pytest.fixture(scope="module")
def client():
    return start()


def test_the_reference_lists_every_option_and_loads_nothing_from_outside(client):
    paths, page = client.get("/openapi.json").json()["paths"], client.get("/docs").text
    for name, action in ACTIONS.items():
        listed = {parameter["name"] for parameter in paths[f"/v1/{name}"]["post"]["parameters"]}
        assert listed > {option.name for option in action.options()} - {"max_pixels"}
        assert f"POST /v1/{name}" in page
    assert re.findall(r'(?:src|href)="(.*?)"', page) == ["style.css", "icon.svg", "openapi.json"]
    assert "<code>forward</code>" in page
    assert "<strong>required</strong> without aspect" in page


@pytest.mark.parametrize("action", ACTIONS)
def test_required_options_and_examples_are_true(client, action):
    def status(options):
        query = {**options, "check": True}
        return client.post(f"/v1/{action}", params=query, content=BODY).status_code

    operation = client.get("/openapi.json").json()["paths"][f"/v1/{action}"]["post"]
    examples = {p["name"]: p["example"] for p in operation["parameters"] if "example" in p}
    required = operation["x-required-one-of"]
    assert status({}) == (422 if required else 200)
    assert all(status({name: examples[name]}) == 200 for name in required)
    assert status(examples) == 200


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_each_request_on_the_page_runs_even_when_mounted(tmp_path):
    def run(words):
        options = {"cwd": tmp_path, "capture_output": True, "check": True, "timeout": 120}
        return subprocess.run([*words, "--noproxy", "*"], **options).stdout

    (tmp_path / "photo.jpg").write_bytes(encoded(PHOTO, "JPEG"))
    host = FastAPI()
    host.mount("/popout", cold_app(root=tmp_path))
    with listening(host) as port:
        page = run(["curl", f"http://127.0.0.1:{port}/popout/docs"]).decode()
        requests = re.findall(r'class="command">(.*?)<', page)
        assert len(requests) == 2 * len(ACTIONS) + 3
        for words in (shlex.split(html.unescape(request)) for request in requests):
            printed = run(words)
            if "-o" in words:
                with Image.open(tmp_path / words[-1]) as result:
                    assert result.format == ("JPEG" if words[-1].endswith(".jpg") else "PNG")
            else:
                assert json.loads(printed)
