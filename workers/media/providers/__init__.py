"""Each service's own protocol."""
