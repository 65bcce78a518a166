import logging

import numpy as np
import pytest
from scipy.io import savemat

from popout import Box, DataError
from popout.evaluation import consensus, load_dataset

PICTURE = np.zeros((20, 30), np.uint8)
NAMES = ("0_1_7", "0_1_70", "é [1] x.y")


@pytest.mark.parametrize(
    ("photo", "mask"),
    [
        ("images/{}.jpg", "masks/{}.png"),
        ("Image/0/{}.jpg", "binarymasks/{}.bmp"),  # ASD
        ("MSRA-B/{}.jpg", "MSRA-B/{}.png"),
        ("MSRA10K_Imgs_GT/Imgs/{}.jpg", "MSRA10K_Imgs_GT/Imgs/{}.png"),
        ("DUT-OMRON-image/{}.jpg", "pixelwiseGT-new-PNG/{}.png"),
        ("images/{}.jpg", "ground_truth_mask/{}.png"),  # ECSSD
        ("DUTS-TE/DUTS-TE-Image/{}.jpg", "DUTS-TE/DUTS-TE-Mask/{}.png"),
        ("{}.JPG", "{}.png"),
        ("{}.png", "{}_mask.png"),
        ("{}.png", "GT/{}_gt.png"),
        ("imgs/sub/{}.png", "gt/sub/{}.png"),
    ],
)
def test_layouts(put, tmp_path, photo, mask):
    expected = {put(photo.format(n), PICTURE): put(mask.format(n), PICTURE) for n in NAMES}
    put("__MACOSX/._a.jpg", "junk")
    put(photo.format("._hidden"), "junk")
    dataset = load_dataset(tmp_path)
    assert dataset.kind == "masks"
    assert {sample.photo: sample.mask_file for sample in dataset} == expected


def test_one_name_in_two_folders_or_formats_stays_apart(put, tmp_path):
    pairs = {"x/a.jpg": "x/a.png", "y/a.jpg": "y/a.png", "b.jpg": "b.jpg.png", "b.png": "b.png.png"}
    expected = {put(f"images/{a}", PICTURE): put(f"masks/{b}", PICTURE) for a, b in pairs.items()}
    dataset = load_dataset(tmp_path)
    assert {sample.photo: sample.mask_file for sample in dataset} == expected
    assert [sample.name for sample in dataset] == ["b.jpg", "b.png", "x/a", "y/a"]


def test_a_photo_without_a_mask_is_never_dropped_silently(discs, put, caplog):
    (discs / "masks/b.png").rename(discs / "masks/b_2.png")
    with pytest.raises(DataError, match=r"without ground truth: b\.jpg"):
        load_dataset(discs)
    with caplog.at_level(logging.INFO, "popout"):
        dataset = load_dataset(discs, keep_going=True)
    assert ([sample.name for sample in dataset], list(dataset.left_out)) == (["a", "c"], ["b"])
    assert "without a photo: b_2.png" in caplog.text


def test_doubt_is_an_error_that_an_option_settles(discs, put):
    for name in "abc":
        put(f"discs/gt_old/{name}.png", PICTURE)
    with pytest.raises(DataError, match="gt_old and masks"):
        load_dataset(discs)
    assert load_dataset(discs, truth="gt_old")[0].mask_file == discs / "gt_old/a.png"
    put("discs/masks/a.bmp", PICTURE)
    with pytest.raises(DataError, match=r"both belong to a\.jpg"):
        load_dataset(discs, truth="masks")


def test_folders_of_any_name_can_be_given(put, tmp_path):
    photo, mask = put("left/a.png", PICTURE), put("right/a.png", PICTURE)
    (sample,) = load_dataset(tmp_path, photos="left", truth=tmp_path / "right")
    assert (sample.photo, sample.mask_file) == (photo, mask)
    with pytest.raises(DataError, match="option"):
        load_dataset(tmp_path)


def test_bare_masks_have_no_photo_and_bare_photos_are_no_data_set(discs):
    with pytest.raises(DataError, match="no photos"):
        _ = load_dataset(discs / "masks")[0].photo
    with pytest.raises(DataError, match="no masks, boxes or fixations"):
        load_dataset(discs / "images")
    with pytest.raises(DataError, match="absent"):
        load_dataset(discs / "absent")


def test_a_subset_is_even(put, tmp_path):
    for number in range(10):
        put(f"{number}.png", PICTURE)
    assert [sample.name for sample in load_dataset(tmp_path).subset(4)] == ["0", "2", "5", "7"]


@pytest.mark.parametrize(
    "text",
    [
        "image,person,left,top,right,bottom\na.jpg,1,2,3,10,12\na.jpg,2,4,5,20,15\n",
        '\ufeff"Filename","Annotator","XMin","YMin","XMax","YMax"\r\n'
        '"a.jpg","x","2","3","10","12"\r\n\r\n"a.jpg","y","4","5","20","15"\r\n,,,,,\r\n',
        "Boxes, May\n\nimage;user;x;y;width;height\nC:\\photos\\A.JPG;1;2,0;3;7,5;9\na;2;4;5;16;10",
        "sep=\t\n\tuser\tx1 (px)\ty1\tx2\ty2\tfile\n\t1\t2\t3\t10\t12\ta\n\t2\t4\t5\t20\t15\ta\n",
        "file, width, height, user, xmin, ymin, xmax, ymax\n"
        "a.jpg, 30, 20, 1, 2, 3, 10, 12\na.jpg, 30, 20, 2, 4, 5, 20, 15",
    ],
)
def test_boxes_as_spreadsheets_save_them(put, tmp_path, text):
    put("a.jpg", PICTURE)
    put("boxes.csv", text)
    put("notes.csv", "what,when\nsomething,else\n")
    (sample,) = load_dataset(tmp_path)
    assert sample.boxes == ((Box(2, 3, 10, 12),), (Box(4, 5, 20, 15),))
    assert sample.mask().sum() == sample.mask()[5:12, 4:10].sum() == 42


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,1,2,x,4", "line 2: right must be a number of pixels, got 'x'"),
        ("a.jpg,1,2,nan,4", "line 2: right must be a number"),
        ("a.jpg,5,2,3,4", "line 2: the box has no area"),
        ("a.jpg,1,5,2,5,9,9", "line 2: there are more cells"),
        ('a.jpg,1,2,"1,200",4', "line 2: .* a decimal or thousands"),
        ("a.jpg,1.100,2,1.200,4", "line 2: .* a decimal or thousands"),
        (",1,2,3,4", "line 2: image is empty"),
        ("a.jpg,0.1,0.2,0.5,0.9", "give pixels"),
        ("a.jpg,40,2,50,9", "outside its 30x20 pixels"),
        ("", "no rows"),
    ],
)
def test_a_bad_table_names_the_line_and_the_cause(put, tmp_path, row, cause):
    put("a.jpg", PICTURE)
    put("boxes.csv", f"image,left,top,right,bottom\n{row}\n")
    with pytest.raises(DataError, match=cause):
        load_dataset(tmp_path)[0].mask()


def test_other_cells_settle_a_decimal_comma(put, tmp_path):
    put("a.jpg", PICTURE)
    put("gaze.csv", "image;x;y\na;12,125;3,5\n")
    assert load_dataset(tmp_path)[0].points.tolist() == [[12.125, 3.5]]


def test_osie_fixations_count_from_one_and_may_be_scalars(put, tmp_path):
    put("images/a.jpg", PICTURE)
    people = [{"fix_x": 3.0, "fix_y": 4.0}, {"fix_x": [5.0, 6.5], "fix_y": [7.0, 8.0]}]
    savemat(tmp_path / "fixations.mat", {"fixations": [{"img": "a.jpg", "subjects": people}]})
    assert load_dataset(tmp_path)[0].points.tolist() == [[2, 3], [4, 6], [5.5, 7]]


def test_consensus_needs_more_than_half_and_counts_a_person_once():
    left, wide, middle = Box(-5, 0, 4, 1), Box(2, 0, 99, 1), Box(3, 0, 6, 1)
    assert np.flatnonzero(consensus([[left], [wide], [middle]], (9, 1))).tolist() == [2, 3, 4, 5]
    assert np.flatnonzero(consensus([[left, left], [wide]], (9, 1))).tolist() == [2, 3]


def test_boxes_on_some_photos_do_not_hide_fixations_on_all(put, tmp_path):
    put("a.jpg", PICTURE)
    put("faces.csv", "image,left,top,right,bottom\na,1,2,3,4\n")
    put("gaze.csv", "image,x,y\na,2,3\nb,4,5\n")
    assert load_dataset(tmp_path).kind == "boxes"
    put("b.jpg", PICTURE)
    assert load_dataset(tmp_path).kind == "fixations"
