"""From users' files and objects to checked data, graphs and intervention targets."""
