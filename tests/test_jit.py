import runpy
import subprocess
import sys

import pytest

import popout
from popout import _jit
from tests.scenes import disc, scene

KERNEL = "from popout._jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_an_emptied_cache_file_heals(tmp_path, kind):
    (tmp_path / "kernels.py").write_text(KERNEL)

    def hits():
        _jit._drop_empty_files.cache_clear()  # As in a new process.
        double = runpy.run_path(str(tmp_path / "kernels.py"), run_name="popout._cores")["double"]
        assert double(4) == 8
        return double.stats.cache_hits.total(), double.stats.cache_path

    (file,) = tmp_path.joinpath(hits()[1]).glob(f"*.{kind}")
    file.write_bytes(b"")
    assert [hits()[0], hits()[0]] == [0, 1]


@pytest.mark.parametrize("action", ["cutout", "mask", "crop --aspect 1:1", "map"])
def test_the_default_method_needs_neither_numba_nor_scipy(tmp_path, action):
    popout.save(scene(disc()), photo := tmp_path / "photo.png")
    code = "import sys, popout.cli; assert not popout.cli.main(sys.argv[1:]); print(*sys.modules)"
    line = [sys.executable, "-c", code, *action.split(), photo, "-o", tmp_path / "out.png"]
    loaded = subprocess.check_output(line, text=True).split()
    assert "onnxruntime" in loaded
    assert not {"scipy", "numba"} & set(loaded)
