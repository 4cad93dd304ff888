"""How commands reach a server: always through its HTTP API, as any other program would."""
