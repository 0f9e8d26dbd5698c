"""Reading and writing the files that users have: notes, tables and lists."""
