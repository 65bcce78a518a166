"""Data sets in the layouts in which their authors publish them."""

import numpy as np
import pytest
from scipy.io import savemat

from popout import Box, DataError
from popout.datasets import load_dataset

PICTURE = np.zeros((20, 30), np.uint8)
MSRA = (
    "2\r\n\r\n0\\0_0_7.jpg\r\n30 20\r\n0 0 30 20; 2 3 10 12; 4 5 20 15; \r\n\r\n"
    "0\\0_0_8.jpg\r\n30 20\r\n1 1 5 5; 3 3 3 3; 1 1 5 5;\r\n"
)


@pytest.fixture
def matlab(put):
    return lambda name, **variables: savemat(put(name, ""), variables)


@pytest.mark.parametrize("start", ["", "repository", "repository/data"])
def test_osie(put, matlab, tmp_path, start):
    photo = put("repository/data/stimuli/1001.jpg", PICTURE)
    put("repository/src/common/tool.m", "")
    put("repository/README.md", "")
    matlab("repository/data/attrs.mat", attrs=[1])
    people = [{"fix_x": [3.0, 5.0], "fix_y": [4.0, 7.0]}] * 2
    matlab("repository/data/eye/fixations.mat", fixations=[{"img": "1001.jpg", "subjects": people}])
    dataset = load_dataset(tmp_path / start)
    assert (dataset[0].photo, dataset[0].points.tolist()) == (photo, [[2, 3], [4, 6]] * 2)
    assert tmp_path / "repository/data/eye/fixations.mat" in dataset.files()


@pytest.mark.parametrize("options", [{"kind": "fixations"}, {"truth": "DUT-OMRON-eye-fixations"}])
def test_dut_omron(put, matlab, tmp_path, options):
    put("DUT-OMRON-image/sun_a.jpg", PICTURE)
    put("pixelwiseGT-new-PNG/sun_a.png", PICTURE)
    put("DUT-OMRON-eye-fixations/mat/._sun_a.mat", "junk")
    matlab("DUT-OMRON-bounding-box/mat/sun_a.mat", s=np.ones((3, 3)))
    rows = np.array([[0, 4, 1], [30, 20, 0], [29, 19, 2]], np.uint16)
    matlab("DUT-OMRON-eye-fixations/mat/sun_a.mat", s=rows)
    assert load_dataset(tmp_path, **options)[0].points.tolist() == [[0, 4], [29, 19]]
    assert load_dataset(tmp_path).kind == "masks"


def test_other_matlab_files_leave_pictures_of_fixations_in_use(put, matlab, tmp_path):
    put("images/a.jpg", PICTURE)
    picture = put("fixations/a.png", PICTURE)
    matlab("fixations/a.mat", fixLocs=PICTURE)
    assert load_dataset(tmp_path)[0].fixation_files == (picture,)


@pytest.mark.parametrize("truth", [None, "UserData", "UserData/0_data.txt"])
def test_msra(put, tmp_path, truth):
    put("Image/0/0_0_7.jpg", PICTURE)
    put("Image/0/0_0_8.jpg", PICTURE)
    put("UserData/0_data.txt", MSRA)
    put("UserData/readme.txt", "2 files")
    first, second = load_dataset(tmp_path, truth=truth)
    assert first.boxes == ((Box(0, 0, 30, 20),), (Box(2, 3, 10, 12),), (Box(4, 5, 20, 15),))
    assert (len(second.boxes), second.mask().sum()) == (3, 16)


def test_a_cut_off_msra_file_is_refused_and_a_converted_one_comes_first(put, tmp_path):
    put("Image/0/0_0_7.jpg", PICTURE)
    put("UserData/0_data.txt", MSRA[:-6])
    with pytest.raises(DataError, match=r"0_data\.txt: not boxes in MSRA's form"):
        load_dataset(tmp_path)
    put("boxes.csv", "image,left,top,right,bottom\n0_0_7,1,2,3,4\n")
    assert load_dataset(tmp_path)[0].boxes == ((Box(1, 2, 3, 4),),)
