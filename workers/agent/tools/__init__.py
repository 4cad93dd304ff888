"""What a model may ask the host to do."""
