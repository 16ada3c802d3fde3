"""`sluiceway check`: what the API server and the operator would say of some manifests. `review` has the steps."""
