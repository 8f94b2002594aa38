import numpy as np


class Parrot:
    """Says back whatever it hears, half a second later. It is good at shadowing and at nothing else."""

    sample_rate = 16_000
    frame_samples = 320  # 20 ms

    def __init__(self):
        # One is made for each prompt. Load a real model's weights once, outside it.
        self.waiting = np.zeros(self.sample_rate // 2, np.float32)

    def step(self, frame):
        """Take one frame of the user's audio, and return one frame of the agent's."""
        self.waiting = np.concatenate([self.waiting, frame])
        said, self.waiting = np.split(self.waiting, [self.frame_samples])
        return said
