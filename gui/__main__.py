"""`python -m gui`."""

import sys

from gui.application import main

if __name__ == "__main__":
    sys.exit(main())
