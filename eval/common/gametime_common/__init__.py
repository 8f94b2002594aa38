"""What every stage shares: words, scores, tasks, folders, safe writes and the decision on resuming."""

VERSION = "0.3.0"
