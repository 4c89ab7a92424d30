"""The add-in's VBA and ribbon, as text. Installed as xlnn.vba."""
