import os
from pathlib import Path

import pytest
from hypothesis import settings

from popout import inference
from popout.errors import DownloadError, MissingExtraError

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of research data. Tests that ask for it skip when it is absent."""
    folder = Path(os.environ.get("POPOUT_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the research data is absent; set POPOUT_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def backbones():
    """Fetches the pretrained weights. Tests that ask for it skip if that fails, except in CI."""
    try:
        return {backbone: inference.fetch(backbone) for backbone in inference.BACKBONES}
    except (DownloadError, MissingExtraError) as error:
        if os.environ.get("POPOUT_REQUIRE_DOWNLOADS"):
            raise
        pytest.skip(f"the pretrained weights cannot be had: {error}")


@pytest.fixture(scope="session")
def samples():
    return ROOT / "samples"


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """Keeps the records of lone outputs out of the real home, in child processes too."""
    folder = tmp_path_factory.mktemp("state")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder))
        patch.setattr("platformdirs.user_state_dir", lambda *_, **__: str(folder / "popout"))
        yield folder
