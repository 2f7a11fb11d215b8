"""`python -m engines.cli`."""

import sys

from engines.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
