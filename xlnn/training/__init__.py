"""Recipes, gradients, optimisers, history, pause and resume. Arrays only."""
