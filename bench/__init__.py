"""The benchmark: `./dev bench`."""
