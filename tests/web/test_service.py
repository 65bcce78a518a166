import io
import mimetypes
import os
import tempfile
import zipfile

import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

import popout
from popout._options import option
from popout.actions import ACTIONS, Mask
from popout.detectors import detector
from popout.detectors.guided import SHIPPED
from popout.web import create_app
from tests.scenes import disc, encoded
from tests.web.apps import BODY, PHOTO, no_work, picture, start


@pytest.fixture(scope="module")
def client():
    return start(max_body=4_000_000, max_pixels=2_000_000, max_work=10**8, model=str(SHIPPED))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("mask?method=guided.onnx", lambda: popout.mask(PHOTO) * 255),
        ("crop?size=40x50", lambda: popout.crop(PHOTO, size=(40, 50))),
        ("carve?size=120x120&method=mr", lambda: popout.carve(PHOTO, size=(120, 120), method="mr")),
        (
            "cutout?trim=true&exclude=0,0,50,120&exclude=0,0,160,50&background=red",
            lambda: popout.cutout(
                PHOTO, trim=True, exclude=[(0, 0, 50, 120), (0, 0, 160, 50)], background="red"
            )[..., :3],
        ),
    ],
)
def test_a_body_or_a_form_gives_what_the_function_does(client, query, expected):
    assert np.array_equal(picture(client.post(f"/v1/{query}", content=BODY)), expected())
    assert np.array_equal(picture(client.post(f"/v1/{query}", files={"file": BODY})), expected())


def test_data_and_several_results(client):
    found = client.post("/v1/subjects", content=BODY).json()["subjects"]
    assert found[0]["box"] == list(popout.subjects(PHOTO)[0].box)
    both = client.post("/v1/crop?size=9x9&size=5x7&format=webp", content=BODY)
    assert zipfile.ZipFile(io.BytesIO(both.content)).namelist() == ["9x9.webp", "5x7.webp"]


def test_an_option_may_be_an_uploaded_picture(client):
    ready = disc(centre=(120, 30), radius=9)
    response = client.post("/v1/mask", files={"image": BODY, "saliency": encoded(ready)})
    assert np.array_equal(picture(response) > 0, ready)


@pytest.mark.parametrize(
    "name", ["method", "saliency", "prior", "include", "exclude", "background", "keep", "remove"]
)
def test_no_path_that_a_client_names_is_opened(client, tmp_path, name):
    path = SHIPPED if name == "method" else tmp_path / "secret.png"
    (tmp_path / "secret.png").write_bytes(encoded(disc()))
    action = "carve" if name in ("keep", "remove") else "cutout"
    for values in ([str(path)], [str(path), str(path)]):
        response = client.post(
            f"/v1/{action}", params={name: values, "size": "150x120"}, content=BODY
        )
        assert response.status_code == 422
        assert any(
            word in response.text for word in ("uploaded", "expected one of", "more than once")
        )


@pytest.mark.parametrize(
    ("query", "body", "status", "words"),
    [
        ("map", b"", 422, "send a photo"),
        ("map", b"junk", 422, "not a picture"),
        ("map", b"x" * 4_000_001, 413, "4,000,000 bytes"),
        ("map", encoded(np.zeros((2000, 2000), bool)), 413, "2000x2000"),
        ("map?method=os:getcwd", BODY, 422, "method: "),
        ("map?max_pixels=99999999", BODY, 422, "not an option"),
        ("map?set=threads=99", BODY, 422, "threads"),
        ("map?set=model=x.onnx", BODY, 422, "not an option"),
        ("map?photo=unknown", b"", 410, "send it again"),
        ("crop", BODY, 422, "size: "),
        ("crop?size=9000x9000", BODY, 413, "9000x9000"),
        ("cutout?margin=9000", BODY, 413, "limit"),
        ("carve?size=5000x120", BODY, 413, "carving"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(client, query, body, status, words):
    response = client.post(f"/v1/{query}", content=body)
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_a_body_of_unknown_length_is_limited_too(client):
    assert client.post("/v1/map", content=iter([b"x" * 10**6] * 5)).status_code == 413


def test_foreign_hosts_and_origins_are_refused(client):
    def status(client, **headers):
        return client.get("/health", headers=headers).status_code

    assert status(client, origin="http://localhost:8000") == status(client, host="[::1]:8") == 200
    assert status(client, host="shop.test") == status(client, origin="http://shop.test") == 403
    assert status(client, origin="null") == status(client, origin="http://localhost:9") == 403
    allowed = start(allow_host="api.test", allow_origin="https://shop.test")
    response = allowed.get("/health", headers={"host": "api.test", "origin": "https://shop.test"})
    assert response.headers["access-control-allow-origin"] == "https://shop.test"


def test_a_large_form_never_touches_the_disk(client, monkeypatch):
    monkeypatch.delattr(tempfile, "TemporaryFile")
    noise = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    assert client.post("/v1/subjects", files={"image": encoded(noise)}).status_code == 200


def test_a_file_name_stays_text_in_the_header(client):
    response = client.post("/v1/map", files={"image": ("../<b>;é.png", BODY)})
    assert (
        response.headers["content-disposition"]
        == "inline; filename*=UTF-8''%3Cb%3E%3B%C3%A9-map.png"
    )


def test_remembered_photos_are_bounded():
    client = start(cache=100_000_000)
    assert "Popout-Photo" not in client.post("/v1/map", content=BODY).headers
    keys = [
        client.post("/v1/map?remember=1", content=BODY).headers["Popout-Photo"] for _ in range(3)
    ]
    assert client.post(f"/v1/map?photo={keys[0]}").status_code == 410
    assert picture(client.post(f"/v1/cutout?photo={keys[2]}&preview=80")).shape == (60, 80, 4)


def test_a_photo_too_large_to_remember_displaces_no_other():
    client = start(cache=41_000_000)
    small, large = (
        client.post("/v1/map?remember=1&check=1", content=body).headers["Popout-Photo"]
        for body in (BODY, encoded(np.zeros((900, 900), bool)))
    )
    assert client.post(f"/v1/map?photo={large}").status_code == 410
    assert client.post(f"/v1/map?photo={small}").status_code == 200


@pytest.mark.parametrize("as_mask", [False, True])
def test_regions_stay_in_the_photos_pixels_in_a_preview(client, as_mask):
    def post(query, name, box):
        mask = np.zeros(PHOTO.shape[:2], bool)
        mask[box[1] : box[3], box[0] : box[2]] = True
        value = encoded(mask) if as_mask else (None, ",".join(map(str, box)))
        return client.post(f"/v1/{query}&preview=80", files={"image": BODY, name: value})

    found = post("crop?aspect=1:3&box_only=true", "keep", (120, 20, 160, 60)).json()
    assert (found["size"], found["crops"][0]["box"]) == ([80, 60], [60, 0, 80, 60])
    carved = picture(post("carve?size=48x60", "remove", (28, 28, 92, 92)))
    assert carved[..., 0].max() < 150  # The red disc has gone.
    outside = post("crop?aspect=1", "keep", (170, 0, 180, 9))
    assert as_mask or "outside the 160x120 photo" in outside.text


def test_different_results_have_different_names(client):
    def name(query):
        with no_work():
            response = client.post(f"/v1/{query}&check=true", files={"image": ("shoe.png", BODY)})
        return response.json()["name"]

    assert name("crop?zoom=true&aspect=16:9&method=guided") == "shoe-crop-16-9-zoom.png"
    assert name("map?method=mr&style=heat&format=jpg") == "shoe-map-mr-heat.jpg"
    queries = ["crop?aspect=16x9", "crop?size=16x9", "crop?size=16x9&size=9x9", "mask?", "map?"]
    queries += ["map?style=photo", "map?stage=photo", "map?include=5,5", "map?exclude=5,5"]
    assert len({name(query) for query in queries}) == len(queries)


def test_a_form_may_hold_hundreds_of_hints(client):
    hints = {"include": [f"{50 + n % 20},{50 + n // 20}" for n in range(120)]}
    assert client.post("/v1/map", data=hints, files={"image": BODY}).status_code == 200


def test_a_mounted_application_is_warm(monkeypatch):
    warmed = []
    monkeypatch.setattr("popout.web.app.warm", warmed.extend)
    host = FastAPI()
    host.mount("/popout", create_app())
    with TestClient(host, base_url="http://localhost") as client:
        offered = map(detector, client.get("/popout/v1/methods").json())
        assert warmed == [method for method in offered if not method.backbones]


def test_scripts_have_their_type_whatever_the_system_says(client, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    assert client.get("/main.js").headers["content-type"].startswith("text/javascript")


def test_later_hints_win_and_their_order_is_part_of_the_etag(client):
    x, y = popout.subjects(PHOTO)[0].focus
    there, gone = (
        client.post(f"/v1/mask?{first}={x},{y}&{then}={x},{y}&remember=true", content=BODY)
        for first, then in (("exclude", "include"), ("include", "exclude"))
    )
    assert (picture(there)[y, x], picture(gone)[y, x]) == (255, 0)
    for header in ("ETag", "Content-Disposition"):
        assert there.headers[header] != gone.headers[header]


@pytest.mark.parametrize(
    "query",
    [
        "hints=include",
        "device=cpu",
        "max_pixels=9",
        "set=threads=2",
        "set=device=cpu",
        "set=model=x",
        "margin=1e308%25",
        "margin=50&size=100x100",
        "size=64000000x1",
    ],
)
def test_what_a_client_may_not_set_is_refused_by_name(client, query):
    response = client.post(f"/v1/cutout?{query}", content=BODY)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(query.removeprefix("set=").split("=")[0] + ": ")


def test_an_option_is_closed_until_its_kind_opens_it(client, monkeypatch):
    class Stamped(Mask):
        font: str | None = option(os.fspath, "a font's file", default=None)

    monkeypatch.setitem(ACTIONS, "mask", Stamped)
    assert client.post("/v1/mask?soft=true", content=BODY).status_code == 200
    assert client.post("/v1/mask?font=a.ttf", content=BODY).status_code == 422


@pytest.mark.parametrize("remember", ["true", "false"])
def test_a_doubtful_photo_goes_on_to_a_method_that_the_service_has(remember):
    client, flat = start(), encoded(np.zeros((9, 9), np.uint8))
    query = f"/v1/map?fallback=rc&remember={remember}&fallback_below="
    assert "Popout-Fallback" not in client.post(f"{query}0", content=flat).headers
    second = client.post(f"{query}1", content=BODY)
    assert second.headers["Popout-Fallback"] == "true"
    assert second.content == client.post("/v1/map?method=rc", content=BODY).content
    refused = client.post("/v1/map?fallback=shoes.onnx", content=BODY)
    assert refused.json()["detail"].startswith("fallback: expected one of")


def test_each_subject_comes_in_a_zip_file_within_the_limit(client):
    two = disc(centre=(120, 30), radius=12) | disc(centre=(40, 80), radius=20)
    files = {"image": BODY, "saliency": encoded(two)}
    response = client.post("/v1/cutout?each=true", files=files)
    assert zipfile.ZipFile(io.BytesIO(response.content)).namelist() == ["1.png", "2.png"]
    assert start(max_output=30_000).post("/v1/cutout?each=true", files=files).status_code == 413
