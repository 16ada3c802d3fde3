"""Requests on their way into the API server: which of them are seen, and how they are changed or refused."""
