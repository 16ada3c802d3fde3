"""`make e2e-image`: the built image, installed by Helm, with the API server on port 443."""
