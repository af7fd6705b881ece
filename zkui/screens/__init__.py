"""The browser's main screen and its parts. Each subpackage has one topic's actions and dialogs."""
