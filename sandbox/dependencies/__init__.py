"""The fetch step: the only time that a sandbox reaches anything, and then only package hosts."""

from sandbox.dependencies.fetcher import Fetcher, FetchFailed, Network, NotFetched
from sandbox.dependencies.installs import Provided, provide

__all__ = ["FetchFailed", "Fetcher", "Network", "NotFetched", "Provided", "provide"]
