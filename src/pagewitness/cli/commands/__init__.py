"""Each module here is the subcommand of its name, and has it as `command`. It imports what is slow when it runs."""
