"""Write four colour bars as 10-bit HEIC. Needs pillow-heif: python -m tests.image.heic.make"""

from pathlib import Path

import numpy as np
import pillow_heif

from tests.image.test_declared_colour import TO_2020, TO_P3, hlg, pq, srgb

bars = np.array([[200, 60, 40], [40, 160, 70], [50, 80, 210], [128, 128, 128]]) / 255
light = ((np.tile(bars.repeat(16, axis=0), (64, 1, 1)) + 0.055) / 1.055) ** 2.4
for name, primaries, transfer, values in (
    ("p3", 12, 13, srgb(light @ TO_P3.T)),
    ("pq", 9, 16, pq(light @ TO_2020.T)),
    ("hlg", 9, 18, hlg(light @ TO_2020.T)),
):
    pillow_heif.from_bytes(
        "RGB;16", (64, 64), np.rint(values * 65535).astype("<u2").tobytes()
    ).save(
        Path(__file__).with_name(f"{name}.heic"),
        quality=90,
        chroma=444,
        save_nclx_profile=True,
        color_primaries=primaries,
        transfer_characteristics=transfer,
        matrix_coefficients=6,
        full_range_flag=1,
    )
