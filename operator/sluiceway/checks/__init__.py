"""The admission checks that Sluiceway answers itself, one package for each. They decide, and do no I/O.

`controller/checks` brings them objects, and sends the writes that they ask for.
"""
