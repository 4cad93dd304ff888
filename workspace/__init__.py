"""Git trees, folders, archives, remotes, paths and secret files. It runs no project code."""
