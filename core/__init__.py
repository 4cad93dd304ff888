"""What Playproof knows about games. No Django."""
