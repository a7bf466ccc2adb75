"""What an instructor runs from a shell: the lfd-aides command, and the building of notebooks."""
