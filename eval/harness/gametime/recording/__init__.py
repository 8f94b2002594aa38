"""Playing prompts to a model, and recording what a listener would have heard."""
