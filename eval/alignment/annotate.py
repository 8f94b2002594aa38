"""uv run python annotate.py <wav_dir> <alignment_dir>"""

import sys

from gametime_align.cli import annotate

if __name__ == "__main__":
    sys.exit(annotate())
