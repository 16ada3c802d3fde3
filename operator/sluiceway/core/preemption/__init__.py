"""Choosing victims. Searches run on a tree's planned book, and leave it as they found it."""
