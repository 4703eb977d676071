"""Kills at random under mixed load, then holds the store against what the jobs themselves logged.

load.py gives the node work, killer.py kills, trial.py runs the two and gathers the evidence.py, and
checker.py judges it.
"""
