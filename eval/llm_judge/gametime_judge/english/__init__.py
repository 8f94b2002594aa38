"""English as the judge needs it: tokens, sounds, classes of words, and the remarks around an answer."""
