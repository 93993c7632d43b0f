"""The `newsloom` command: one module for each subcommand."""
