"""What makes an object invalid beyond its schema, written in CEL for `api.policies`."""
