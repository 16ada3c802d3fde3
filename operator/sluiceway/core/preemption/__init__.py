"""Choosing victims, and holding their quota for the preemptor. A search runs on a trial, and changes nothing."""
