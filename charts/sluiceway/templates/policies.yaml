{{ .Files.Get "files/policies.yaml" }}
