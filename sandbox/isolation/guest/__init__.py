"""The supervisor: process 1 of every sandbox.

These modules are sent down the sandbox's input when it starts, so changing them rebuilds no
toolchain. They import only the standard library and each other.
"""
