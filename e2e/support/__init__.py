"""What the e2e tests share: clusters, a client, waiting, metrics and manifests. The fixtures are in conftest.py."""
