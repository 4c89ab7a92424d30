"""The Report sheet."""
