"""Terminal handling for the commands and the shell: errors, questions, progress and editors."""
