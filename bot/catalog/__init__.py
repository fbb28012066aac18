"""The catalog as a whole, with the tables of all three packages: its migrations and backups."""
