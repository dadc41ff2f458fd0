"""Spark sessions, and the use that a job makes of one."""
