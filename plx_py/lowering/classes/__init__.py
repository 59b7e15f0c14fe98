"""The program's own classes, modules and lambdas, and calls on their objects."""
