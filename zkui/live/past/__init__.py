"""The model of a data directory in the browser: the moment in view, and moves in time."""
