"""The data that the rules share. The packages above this one are the rules."""
