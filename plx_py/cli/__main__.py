import sys

from plx_py.cli import main

sys.exit(main())
