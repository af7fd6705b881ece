"""What watches keep current: the browser's tree, and the shell's streams of changes."""
