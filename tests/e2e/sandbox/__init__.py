"""Tests of sandboxes, images and limits."""
