import runpy

import pytest

KERNEL = "from popout._jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_an_emptied_cache_file_heals(tmp_path, kind):
    (tmp_path / "kernels.py").write_text(KERNEL)

    def hits():
        double = runpy.run_path(str(tmp_path / "kernels.py"), run_name="popout")["double"]
        assert double(4) == 8
        return double.stats.cache_hits.total(), double.stats.cache_path

    (file,) = tmp_path.joinpath(hits()[1]).glob(f"*.{kind}")
    file.write_bytes(b"")
    assert [hits()[0], hits()[0]] == [0, 1]
