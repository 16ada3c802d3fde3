"""Hours of a resource that a queue, a LocalQueue or a user may use in a period."""
