"""The local planner: from the words of a question to plans, with no model."""
