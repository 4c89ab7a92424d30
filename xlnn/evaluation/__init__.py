"""Holdout, scores, baselines, importance and intervals."""
