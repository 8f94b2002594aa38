"""Reading what was asked from the user's words."""
