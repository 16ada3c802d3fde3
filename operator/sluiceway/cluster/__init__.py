"""Reading a cluster with the credentials of the person who asks, for the command line and the page."""
