"""HTTP and S3, through the real clients, against servers on loopback."""

import http.server
import sys
import threading

import pytest
import s3fs
from hypothesis import given
from hypothesis import strategies as st
from moto.server import ThreadedMotoServer

import popout
from popout import batch, delivery
from popout.delivery.places import public
from tests.scenes import disc, encoded, scene

pytestmark = pytest.mark.usefixtures("in_this_process")

PHOTO, OTHER = (encoded(scene(disc(centre=(x, 60))), "JPEG") for x in (50, 90))


def run(inputs, output):
    return list(batch.Job("mask", inputs, output, method="mr"))


def statuses(inputs, output):
    return [outcome.status for outcome in run(inputs, output)]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.answer(self.path)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    """A server, whose ``answer`` takes a path and gives a status and a body."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def use_s3(monkeypatch):
    def use(endpoint):
        keys = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "ENDPOINT_URL": endpoint}
        rest = {"DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true", "MAX_ATTEMPTS": "1"}
        for name, value in (keys | rest).items():
            monkeypatch.setenv(f"AWS_{name}", value)
        s3fs.S3FileSystem.clear_instance_cache()

    yield use
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def bucket(use_s3):
    import boto3

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    use_s3(f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    made = boto3.Session().resource("s3").create_bucket(Bucket="shop")
    yield made
    made.objects.all().delete()
    server.stop()


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_few_bad_links_do_not_bar_the_rest(site, tmp_path, status):
    site.answer = lambda path: (status, b"") if path[1] in "12345" else (200, PHOTO)
    links = [f"{site.url}/{n}.jpg" for n in range(7)]
    assert statuses(links, tmp_path) == ["done", *["failed"] * 5, "done"]


@pytest.mark.parametrize(
    ("status", "code"), [(400, "ExpiredToken"), (500, "InternalError"), (503, "ServiceUnavailable")]
)
def test_a_store_that_fails_for_all_ends_the_job(site, use_s3, tmp_path, status, code):
    site.answer = lambda _: (status, f"<Error><Code>{code}</Code></Error>".encode())
    use_s3(site.url)
    seen = []
    with pytest.raises(popout.StorageError, match="can be run again"):
        seen.extend(batch.Job("mask", [f"s3://shop/{n:02}.jpg" for n in range(50)], tmp_path))
    assert len(seen) <= 6


def test_a_signed_link_is_sent_as_it_is_and_never_shown(site, tmp_path, contents):
    query = "?X-Amz-Credential=a%2Fb&X-Amz-Signature=SECRET"
    site.answer = lambda path: (200, PHOTO) if path.startswith(f"/a.jpg{query}") else (403, b"")
    host = site.url.replace("//", "//me:SECRET@")
    good, bad = run([f"{host}/a.jpg{query}", f"{host}/b.jpg{query}"], tmp_path)
    assert (good.input, good.status, bad.status) == (f"{site.url}/a.jpg", "done", "failed")
    assert list(contents(tmp_path)) == ["a.png"]
    assert "SECRET" not in f"{good}{bad}{(tmp_path / '.a.png.popout').read_text()}"
    assert statuses(f"{host}/a.jpg{query}2", tmp_path) == ["skipped"]


def test_links_that_differ_in_their_query_are_different_photos(site, tmp_path, contents):
    site.answer = lambda path: (200, PHOTO if path.endswith("1") else OTHER)
    links = [f"{site.url}/photo?id={n}" for n in (1, 2)]
    assert statuses(links, tmp_path / "both") == ["done"] * 2
    assert len(set(contents(tmp_path / "both").values())) == 2
    assert [statuses(link, tmp_path / "each") for link in links] == [["done"], ["failed"]]


@given(st.text("abc%&=?/", max_size=20))
def test_no_query_is_ever_public(text):
    assert "SECRET" not in public(f"https://example.com/a.jpg?{text}SECRET{text}")


def test_awkward_keys_are_found_and_results_have_their_type(bucket, tmp_path):
    for key in ("in/a.jpg", "in//a.jpg", "in/sub//deep//b.jpg", "in/sub/c::d.jpg"):
        bucket.put_object(Key=key, Body=PHOTO)
    for key in ("in", "in/sub", "in/sub/", "in/out"):
        bucket.put_object(Key=key, Body=b"")
    bucket.put_object(Key="in/out/notes.txt", Body=b"mine")
    for expected in ("done", "skipped"):
        assert statuses("s3://shop/in", "s3://shop/in/out") == [expected] * 4
    assert statuses("s3://shop/in", tmp_path / "all") == ["done"] * 4
    assert statuses("s3://shop/in/**/*.??g", tmp_path / "globbed") == ["done"] * 4
    assert statuses("s3://shop/in/*.jpg", tmp_path / "top") == ["done"]
    assert statuses("s3://shop/in/s*/*.jpg", tmp_path / "below") == ["done"]
    assert bucket.Object("in/out/sub/deep/b.png").content_type == "image/png"

    (clip,) = delivery.claim(["s3://shop/clip.mp4"], action="crop", source="clip.mov")
    with clip.writing() as partial:
        partial.write_bytes(b"frames")
    assert bucket.Object("clip.mp4").content_type == "video/mp4"


def test_a_mistyped_key_moves_nothing(bucket, tmp_path, contents):
    bucket.put_object(Key="in/a.jpg", Body=PHOTO)
    assert statuses(["s3://shop/typo/b.jpg", "s3://shop/in/a.jpg"], tmp_path) == ["done", "failed"]
    assert list(contents(tmp_path)) == ["a.png"]


def test_https_names_its_extra(monkeypatch, site, tmp_path):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    with pytest.raises(popout.MissingExtraError, match=r"\[http\]"):
        run(f"{site.url}/a.jpg", tmp_path)
