"""Tests of the node, its actors and its state folder."""
