"""The policybot command."""
