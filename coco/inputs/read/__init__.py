"""Reading the cells of files and of tables in memory."""
