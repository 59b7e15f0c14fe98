"""The program's own classes, objects, errors and lambdas."""
