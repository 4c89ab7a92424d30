"""Recipe auto, the default: whatever predicts best, folded into the network form."""
