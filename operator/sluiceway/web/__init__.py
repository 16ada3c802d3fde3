"""The live page: its server, its files, and what it shows."""
