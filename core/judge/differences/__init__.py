"""What differs between a base and a candidate, beyond their errors and tests."""
