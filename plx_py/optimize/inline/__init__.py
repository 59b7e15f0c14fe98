"""A body in the form that the planner can put in a call's place."""
