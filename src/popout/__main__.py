"""``python -m popout``."""

import sys

from popout.cli import main

if __name__ == "__main__":
    sys.exit(main())
