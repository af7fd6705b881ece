"""The browser's main screen and its parts. Each topic's actions and dialogs are kept together."""
