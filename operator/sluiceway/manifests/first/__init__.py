"""`sluiceway init`: a first set of manifests, from a cluster's nodes and a list of teams."""
