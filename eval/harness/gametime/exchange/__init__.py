"""Other tools' files, out and in."""
