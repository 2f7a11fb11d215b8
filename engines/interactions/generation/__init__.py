"""Making traces from a model: all of them to a bound, random ones, and timing experiments."""
