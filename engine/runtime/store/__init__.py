"""Threads, datasets, jobs and runs in a database, with their files in a folder."""
