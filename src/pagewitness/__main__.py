from pagewitness.cli.main import main

main(prog_name="pagewitness")
