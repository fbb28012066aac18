"""Keeps the library in step with the folders, drives, sites and wikis where policies are edited."""
