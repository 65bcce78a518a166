import cloudpickle
import numpy as np
import pytest

import popout
from popout._options import Options, flag, listed, number, option, several, size


class Sample(Options):
    count: int = option(number(1, 9, whole=True), "", default=1)
    share: float | None = option(number(0, 1, ends=False), "", default=None)
    on: bool = option(flag, "", default=False)
    sizes: tuple = option(several(size), "", default=())
    steps: tuple = option(listed(number(0)), "", default=())


@pytest.mark.parametrize(
    ("name", "forms", "expected"),
    [
        ("count", ["3", "3e0", 3.0, np.int64(3), " 3"], 3),
        ("share", ["0.5", np.float32(0.5)], 0.5),
        ("share", [None], None),
        ("on", ["yes", "True", 1, np.True_], True),
        ("sizes", ["4x3", "4×3", (4, 3), [[4.0, 3]], np.array([4, 3]), ["4,3"]], ((4, 3),)),
        ("steps", ["1, 2", [1, 2], np.arange(1, 3)], (1.0, 2.0)),
    ],
)
def test_text_and_python_values_parse_alike(name, forms, expected):
    for form in forms:
        assert repr(getattr(Sample(**{name: form}), name)) == repr(expected)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("count", 2.5, "expected a whole number from 1 to 9, got 2.5"),
        ("count", None, "expected a whole number from 1 to 9, got None"),
        ("share", "nan", "expected a number above 0 and below 1, got 'nan'"),
        ("on", "maybe", "expected true or false, got 'maybe'"),
        ("sizes", ["4x3", "big"], "expected a width and a height .*, got .'4x3', 'big'."),
        ("colour", 1, "not an option of sample; choose from count, share, on, sizes, steps"),
    ],
)
def test_a_bad_value_is_one_line_that_names_its_option(name, value, message):
    with pytest.raises(popout.OptionError, match=f"^{name}: {message}$"):
        Sample(**{name: value})


def test_a_class_from_a_script_travels_to_workers():
    class Unused(Sample):
        extra: int = option(number(0, 5), "", default=0)

    class Local(Unused):
        pass

    copy = cloudpickle.loads(cloudpickle.dumps(Local(count=4)))
    assert vars(copy.replace(extra="2")) == vars(Local(count=4, extra=2))
