"""Reads Java clients' configuration: properties, JVM flags, JAAS files and key stores."""
