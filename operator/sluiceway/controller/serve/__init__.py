"""The ports that the operator listens on: webhooks, probes and metrics."""
