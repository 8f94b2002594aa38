"""uv run python annotate.py <wav_dir> <alignment_dir>"""

import sys

from gametime.cli import annotate_main

if __name__ == "__main__":
    sys.exit(annotate_main())
