"""Projects of Ruby files, whose routines are compiled or pushed."""
