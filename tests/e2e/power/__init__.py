"""Cuts the power of a node's disks under mixed load, and checks what is left after each boot.

machine.py boots and cuts on a disk.py, load.py and folder_user.py order the jobs of work.py,
trial.py runs these and gathers the evidence.py, and checker.py judges it.
"""
