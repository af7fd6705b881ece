"""What dialogs are built from, and the small ones that any screen may show."""
