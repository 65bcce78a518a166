"""ETags, the Accept header, and GET under a root folder."""

import io
import os
from unittest import mock

import numpy as np
import pytest
from PIL import Image

import popout
from popout.errors import OptionError
from popout.web import root as root_module
from tests.scenes import disc, encoded, scene
from tests.web.apps import BODY, PHOTO, no_work, picture, start

OTHER = encoded(scene(disc(centre=(100, 60))))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    outer = tmp_path_factory.mktemp("site")
    for name in ("root/shoes/é 1.png", "root/a.png", "root/.hidden/a.png", "root-private/a.png"):
        (outer / name).parent.mkdir(parents=True, exist_ok=True)
        (outer / name).write_bytes(BODY)
    root = outer / "root"
    (root / "alias.png").symlink_to("a.png")
    (root / "out.png").symlink_to(outer / "root-private/a.png")
    (root / "out").symlink_to("../root-private")
    (root / "loop.png").symlink_to("loop.png")
    os.mkfifo(root / "pipe.png")
    (root / "heavy.png").write_bytes(BODY + bytes(200_000))
    (root / "wide.png").write_bytes(encoded(np.zeros((2000, 2000), bool)))
    return root


@pytest.fixture(scope="module")
def client(root):
    return start(root=root, max_age=60, max_body=200_000, max_pixels=10**6, max_work=10**7)


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8", "WEBP"),
        ("image/avif,image/webp;q=0.9", "AVIF"),
        ("image/webp;q=0,*/*", "PNG"),
        ("*/*", "PNG"),
        ("", "PNG"),
        ("IMAGE/JPEG", "JPEG"),
    ],
)
def test_the_format_follows_accept_only_when_asked_to(client, accept, expected):
    headers = {"accept": accept}
    response = client.post("/v1/cutout?format=auto", content=BODY, headers=headers)
    assert Image.open(io.BytesIO(response.content)).format == expected
    assert response.headers["content-type"] == f"image/{expected.lower()}"
    assert response.headers["vary"] == "Accept"
    plain = client.post("/v1/cutout", content=BODY, headers=headers).headers
    assert (plain["content-type"], "vary" in plain) == ("image/png", False)


def test_accept_headers_that_cannot_be_met(client):
    def ask(query, accept):
        return client.get(f"/v1/{query}&format=auto", headers={"accept": accept})

    assert ask("map/a.png?", "text/html").status_code == 406
    assert ask("map/a.png?", "nonsense").status_code == 422
    assert ask("subjects/a.png?", "image/webp,*/*").json()["subjects"]
    wide = ask("crop/a.png?size=17000x2", "image/webp,*/*")
    assert wide.headers["content-type"] == "image/png"


def test_a_tag_changes_with_all_that_shapes_the_result(client):
    def tag(query, accept="*/*", **files):
        response = client.post(
            f"/v1/{query}", files={"image": BODY, **files}, headers={"accept": accept}
        )
        return response.headers["etag"]

    tags = [
        tag("map"),
        tag("mask"),
        tag("map", image=OTHER),
        tag("map?style=heat"),
        tag("map", saliency=BODY),
        tag("map", saliency=OTHER),
        tag("map?format=auto"),
        tag("map?format=auto", "image/webp"),
    ]
    assert len(set(tags)) == len(tags)
    assert tag("map", "image/webp") == tag("map?remember=true") == tags[0]
    with no_work():
        again = client.post("/v1/map", content=BODY, headers={"if-none-match": f'"x", {tags[0]}'})
    assert (again.status_code, again.content) == (304, b"")


def test_get_gives_what_the_function_does(client):
    for name in ("shoes/é 1.png", "alias.png"):
        response = client.get(f"/v1/crop/{name}?size=40x50")
        assert np.array_equal(picture(response), popout.crop(PHOTO, size=(40, 50)))
    assert response.headers["cache-control"] == "public, max-age=60"
    assert client.head("/v1/crop/alias.png?size=40x50").headers == response.headers


def test_a_304_reads_nothing_and_a_replaced_photo_is_noticed(client, root):
    path, url = root / "changing.png", "/v1/mask/changing.png?format=auto"
    path.write_bytes(BODY.ljust(100_000))
    first, before = client.get(url), path.stat()
    held = {"if-none-match": first.headers["etag"]}
    with no_work(), mock.patch("popout.web.service.Source", side_effect=AssertionError):
        again = client.get(url, headers=held)
    assert again.status_code == 304
    assert all(again.headers[h] == first.headers[h] for h in ("etag", "vary", "cache-control"))
    path.write_bytes(OTHER.ljust(100_000))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not np.array_equal(picture(client.get(url, headers=held)), picture(first))


@pytest.mark.parametrize(
    "name",
    [
        *("%2e%2e/root-private/a.png", "shoes%2f..%2f..%2froot-private/a.png", "{outside}"),
        *("out.png", "out/a.png", "loop.png", "pipe.png", ".hidden/a.png"),
        *("shoes", "", "none.png", "a.png/b", "a%00.png", "x" * 300),
    ],
    ids=lambda name: name[:30],
)
def test_only_plain_files_under_the_root_are_found(client, root, name):
    response = client.get("/v1/map/" + name.format(outside=root.parent / "root-private/a.png"))
    assert (response.status_code, response.json()) == (404, {"detail": "there is no such photo"})


def test_a_link_that_appears_after_the_check_is_not_followed(client, root, monkeypatch):
    folder, opened = root / "swapped", root_module._open_without_links
    folder.mkdir()
    (folder / "a.png").write_bytes(BODY)

    def swap(*arguments):
        folder.rename(root / "before")
        folder.symlink_to("../root-private")
        return opened(*arguments)

    monkeypatch.setattr(root_module, "_open_without_links", swap)
    assert client.get("/v1/map/swapped/a.png").status_code == 404


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("map/heavy.png", 413),
        ("map/wide.png", 413),
        ("crop/a.png?size=999x999&size=998x998&size=997x997", 413),
        ("carve/a.png?size=900x120", 413),
        ("map/a.png?remember=true", 422),
        ("map/a.png?saliency={root}/a.png", 422),
    ],
)
def test_the_same_limits_hold_for_get(client, root, query, status):
    response = client.get("/v1/" + query.format(root=root))
    assert response.status_code == status
    assert "public" not in response.headers.get("cache-control", "")


def test_get_needs_a_root(root, monkeypatch):
    monkeypatch.chdir(root)
    assert start().get("/v1/map/a.png").status_code == 404
    for wrong in ("a.png", ""):
        with pytest.raises(OptionError, match="root: "):
            start(root=wrong)
