"""Running untrusted projects: git trees, isolation, toolchains and engines. No Django."""
