"""Tasks as pages show them: lists, the board, the inbox and their files."""
