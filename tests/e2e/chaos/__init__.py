"""Causes faults at random under mixed load, then holds the store against what really happened.

site.py sets the nodes up, with a forge.py and a provider.py. load.py gives them the work that
jobs.py describes, and faults.py does them harm, with the help of killer.py. trial.py runs the two
in rounds, gathering.py collects the evidence.py, and checker.py judges that by its checks/.
"""
