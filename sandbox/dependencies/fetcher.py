"""What a package tool has to say about itself for the fetch step to run it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sandbox.isolation import Result, Sandbox
from workspace.errors import BadInput, PlayproofError
from workspace.git.tree import Tree


class FetchFailed(BadInput):
    """The hosts answered, and the project's own files are at fault."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result


class NotFetched(PlayproofError):
    """A host is not allowed or did not answer. That says nothing of the project."""


@dataclass(frozen=True)
class Network:
    """How a command in the fetch sandbox gets out. Nothing in it is secret."""

    env: Mapping[str, str]
    java_options: Sequence[str]
    mirrors: Mapping[str, str]
    """For each mirror's name, the plain HTTP URL that stands for it."""
    aliases: Mapping[str, str]
    """For each mirror's real origin, the one that stands for it."""
    hosts: Sequence[str]
    """The tool's own."""


class Fetcher(ABC):
    name: str
    outputs: Sequence[str]
    """Globs of what is cached and restored. Those inside the project need `hold(spare=)`."""
    scratch: Sequence[str] = ()
    """Globs of the outputs that a build may write. Any other change has them restored again."""

    @abstractmethod
    def inputs(self, tree: Tree) -> Tree:
        """The only files that enter the fetch sandbox, and so the key of what comes out."""

    def hosts(self, sandbox: Sandbox) -> Sequence[str]:
        """The tool's own defaults, asked before any file of the project is in the sandbox.

        Each is a URL, `host`, `host:port` or `*.domain`.
        """
        return ()

    def host_mirrors(self) -> Mapping[str, str]:
        """URLs by name, from the tool's settings on the host. They may hold credentials."""
        return {}

    @abstractmethod
    def run(self, sandbox: Sandbox, network: Network) -> Result: ...

    def is_outage(self, result: Result) -> bool:
        """Whether the tool's output blames a host. The proxy cannot see into HTTPS."""
        return False
