"""From the API server to memory: the watches, and the census that checks them."""
