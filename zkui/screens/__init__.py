"""The browser's main screen and its parts. Each subpackage holds the dialogs of one topic."""
