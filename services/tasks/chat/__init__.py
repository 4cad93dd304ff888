"""What people and models say to each other in a task."""
