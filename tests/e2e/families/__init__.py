"""Tests of chains, dispatch and the Loop."""
