"""One module for each subcommand, with a `command`. A leading underscore marks a module that they share."""
