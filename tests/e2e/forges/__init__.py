"""Tests of forges and hosted repositories."""
