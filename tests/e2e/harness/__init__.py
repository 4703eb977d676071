"""Holds what the end-to-end tests share. They know Troupe only through its programs and its
files."""
