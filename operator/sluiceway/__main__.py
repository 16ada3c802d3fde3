from sluiceway.cli import main

main.app(prog_name="sluiceway")
