"""The online book: its Sphinx extension, its browser runtime and the readers' notebooks."""
