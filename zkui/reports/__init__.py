"""Reports on the ensemble and what is in it, for both the shell and the browser."""
