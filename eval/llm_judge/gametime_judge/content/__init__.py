"""From the content of a step and the agent's words to the answer among them. `reply` is the way in."""
