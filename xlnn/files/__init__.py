"""Network files and prediction files."""
