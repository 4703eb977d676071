"""Tests of installing, the scripts, the examples and the manual."""
