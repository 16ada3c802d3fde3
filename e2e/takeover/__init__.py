"""What the tests of the move from Kueue start from."""
