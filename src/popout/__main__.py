"""``python -m popout``."""

from popout.cli import run

if __name__ == "__main__":
    run()
