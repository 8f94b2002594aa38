"""English as the judge needs it: tokens, numbers, sounds and closed lists of words."""
