"""Checks a model's answer by binding: each value must stand, in a cited passage, beside what it is said of."""
