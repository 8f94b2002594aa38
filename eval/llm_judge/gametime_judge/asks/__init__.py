"""Tools for reading a prompt: its durations, ranges, named words and quoted passages."""
