"""From a prompt's words to its ask, whole or not at all. Nothing that grades imports this package."""
