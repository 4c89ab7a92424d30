"""Building xlnn.xlam, putting it where Excel loads it, and checking that it can work."""
