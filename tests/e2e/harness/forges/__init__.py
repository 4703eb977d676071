"""Forges for tests: a real Gitea, and servers written from the others' documentation."""
