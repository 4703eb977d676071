"""Tests of the command line, the API, the config and monitoring."""
