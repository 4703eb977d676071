"""Tests of private copies and their changes."""
