"""What every stage shares: words, scores, tasks, the folder layout and safe writes."""

VERSION = "0.1.0"
