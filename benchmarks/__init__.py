"""Speed and accuracy beside the peers. Importing this package sets one thread for all."""

import os

from workbench.threads import use_one_thread

use_one_thread()
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For commands that import it without Popout.
