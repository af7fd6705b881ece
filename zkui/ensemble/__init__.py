"""The servers themselves, as against their data: health, sessions, watches and members."""
