"""What a project's files declare, use and depend on, kept up to date by blob id."""
