"""From files and objects to cells."""
