"""The methods that only the general model has. They are loaded when a body first needs it."""
