import runpy
import subprocess
import sys

import pytest

import popout
from tests.scenes import disc, scene

KERNEL = "from popout._jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_an_emptied_cache_file_heals(tmp_path, kind):
    (tmp_path / "kernels.py").write_text(KERNEL)

    def hits():
        double = runpy.run_path(str(tmp_path / "kernels.py"), run_name="popout._cores")["double"]
        assert double(4) == 8
        return double.stats.cache_hits.total(), double.stats.cache_path

    (file,) = tmp_path.joinpath(hits()[1]).glob(f"*.{kind}")
    file.write_bytes(b"")
    assert [hits()[0], hits()[0]] == [0, 1]


def test_a_later_cut_out_readies_neither_the_compiler_nor_lapack(tmp_path):
    popout.save(scene(disc()), photo := tmp_path / "photo.png")
    popout.cutout(photo)
    code = "import sys, popout; popout.cutout(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, photo], text=True).split()
    assert "numba" in loaded
    assert not {"scipy.linalg", "numba.np.arraymath"} & set(loaded)
