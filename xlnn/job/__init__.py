"""One training job from start to end: split, fit, assess and refit."""
