"""Variables, branches, loops and jumps, for code that has its values already."""
