"""The Python side of coopbench."""
