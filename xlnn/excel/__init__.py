"""xlnn inside Excel: ribbon actions, worksheet functions, the live writer and the add-in."""
