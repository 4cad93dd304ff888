"""The pages that people use. Views call service functions and render templates, no more."""
