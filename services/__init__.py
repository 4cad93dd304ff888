"""What is true and who may change it: Django apps, with one function per state change."""
