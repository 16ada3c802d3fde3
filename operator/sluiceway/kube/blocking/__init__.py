"""Requests for code that has no event loop: the commands, the sandbox and the tests.

`connection` logs in and sends them, and raises its `Failure` whatever goes wrong.
`client` finds objects by kind and name.
"""
