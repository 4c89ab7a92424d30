"""The one network form and its forward pass. Arrays only."""
