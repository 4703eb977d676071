"""Tests of `troupe exec`."""
