"""One module for each kind of answer. Its `attempt` finds the task in the agent's words, and grades its content."""
