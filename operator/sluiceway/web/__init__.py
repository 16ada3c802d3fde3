"""The live page: what it shows, who may see it, its server and its files."""
