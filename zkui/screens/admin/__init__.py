"""The admin console's screens, behind the keys 1 to 8."""
