"""`newsloom run`: the engine over files, with no broker."""
