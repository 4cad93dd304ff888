"""Who is on the team, and how they sign in."""
