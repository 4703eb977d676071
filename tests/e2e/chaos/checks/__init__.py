"""Each check takes a trial's Evidence and yields its complaints.

A check excuses only what the manual documents for a fault, and only where that fault has struck.
"""
