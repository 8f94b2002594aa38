"""Finding the task in the agent's words, and grading its content."""
