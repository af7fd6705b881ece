"""One file for each system or library. Each defines `SYSTEM`, a `System`."""
