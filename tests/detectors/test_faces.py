import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import popout
from popout.cli import main
from tests.scenes import disc, encoded, portrait, scene


def assert_near(box, wanted, share=0.2):
    np.testing.assert_allclose(box, wanted, atol=share * (wanted[3] - wanted[1]))


def test_faces_come_largest_first_in_pixels_of_the_photo():
    photo, boxes = portrait((1600, 900), (300, 300, 130), (1200, 500, 280))
    found = popout.faces(photo)
    assert len(found) == 2 and all(0.8 < face.score <= 1 for face in found)
    assert all(type(edge) is int for face in found for edge in face.box)
    for face, box in zip(found, boxes[::-1], strict=True):
        assert_near(face.box, box)
    assert popout.faces(popout.analyse(photo)) == found


def test_a_face_is_found_lying_down_in_grey_and_by_its_orientation():
    photo, (box,) = portrait((400, 300), (120, 150, 80))
    turned, exif = Image.fromarray(np.rot90(photo)), Image.Exif()
    exif[274] = 6
    assert_near(popout.faces(encoded(turned, "JPEG", exif=exif))[0].box, box)
    assert_near(popout.faces(photo[..., 1])[0].box, box)
    # A face on its side gets a box that ends short of the chin.
    assert_near(popout.faces(turned)[0].box, (box[1], 400 - box[2], box[3], 400 - box[0]), 0.3)


def test_things_and_hidden_pixels_have_no_face(samples):
    photo, _ = portrait((400, 300), (120, 150, 80))
    hidden = np.dstack([photo, np.zeros((300, 400), np.uint8)])
    for picture in (samples / "coffee.jpg", samples / "rocket.jpg", scene(disc()), hidden):
        assert popout.faces(picture) == []


@given(*[st.sampled_from([1, 2, 31, 200, 5000])] * 2)
def test_a_flat_picture_of_any_shape_has_no_face(width, height):
    assert popout.faces(np.full((min(height, 200_000 // width), width, 3), 90, np.uint8)) == []


def test_the_pixel_limit_holds(samples):
    with pytest.raises(popout.LimitError):
        popout.faces(samples / "astronaut.jpg", max_pixels=1000)


def test_the_command_lists_faces_beside_subjects(samples, capsys):
    assert main(["subjects", str(samples / "astronaut.jpg")]) == 0
    (face,) = popout.faces(samples / "astronaut.jpg")
    assert json.loads(capsys.readouterr().out)["faces"] == [
        {"box": list(face.box), "score": face.score}
    ]
