"""What to type instead, after a mistake. Imported only once a line has failed."""
