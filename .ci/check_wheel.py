"""Build the wheel, install it without extras outside the checkout, and run every method."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

USE = """
import pathlib, sys

def offline(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments

sys.addaudithook(offline)
import popout
from popout.detectors import usable_methods

package = pathlib.Path(popout.__file__).parent
assert "site-packages" in package.parts, package
assert (package / "py.typed").exists() and (package / "web/static/index.html").exists()
for method in usable_methods():
    assert popout.mask(sys.argv[1], method=method).any(), method
print("the wheel runs", ", ".join(usable_methods()))
"""

with tempfile.TemporaryDirectory() as folder:
    venv.create(folder)
    scripts = Path(folder, "Scripts" if os.name == "nt" else "bin")
    pip, photo = [sys.executable, "-m", "pip", "--quiet"], ROOT / "samples" / "coffee.jpg"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    (wheel,) = Path(folder).glob("*.whl")
    assert wheel.stat().st_size < 25_000_000, "the wheel is over 25 MB"
    subprocess.run([*pip, "--python", folder, "install", "--no-compile", wheel], check=True)
    subprocess.run([scripts / "python", "-c", USE, photo], cwd=folder, check=True)
    subprocess.run([scripts / "popout", "cutout", photo, "-o", "cut.png"], cwd=folder, check=True)
