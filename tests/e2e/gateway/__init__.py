"""Tests of model calls, their secrets and their budgets."""
