"""What saves the scheduler from trying everything. An index may skip only what it proves cannot start first."""
