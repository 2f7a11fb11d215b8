"""The frozen `triptych-cli` program."""

import multiprocessing
import sys

from engines.cli.main import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    sys.exit(main())
