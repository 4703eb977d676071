"""Tests of agents and their drivers."""
