"""Installs a project's npm packages, without running their install scripts."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence

from sandbox.dependencies.fetcher import Fetcher, Network, NotFetched
from sandbox.dependencies.npmrc import host_registries
from sandbox.isolation import Result, Sandbox
from workspace.git.tree import Tree

SECONDS = 900
LOCK_FILES = ("npm-shrinkwrap.json", "package-lock.json")
_NAMES = {"package.json", "yarn.lock", *LOCK_FILES}
_QUIET = {"NODE_NO_WARNINGS": "1", "npm_config_logs_max": "0"}
_OPTIONS = (
    *("--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--no-update-notifier"),
    *("--cache=/work/npm-cache", "--loglevel=error", "--fetch-retries=1"),
    *("--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=2000"),
    # The allow-list decides on addresses. A package from git would have its scripts run.
    *("--allow-remote=all", "--allow-git=none"),
)
# How a lock file points into a registry: its origin, the package's scope, and the rest.
_RESOLVED = re.compile(r'(resolved"?:? ")(https?://[^/"]+)(/[^"]*)')
_TARBALL = re.compile(r"/((?:(@[^/]+)/)?[^/@]+/-/(?:@[^/]+/)?[^/]+\.tgz(?:#\w+)?)$")
_UNSUPPORTED = re.compile(r"code (EALLOWGIT|EUNSUPPORTEDPROTOCOL)\n(?s:(.{,300}))")
_OUTAGE = re.compile(
    r"code (E5\d\d|E429|E40[137]|ECONN\w+|E\w*TIME\w*OUT|EPIPE|\w*(CERT|SSL)\w*)\b"
)


def is_npm_file(path: str) -> bool:
    *folders, name = path.split("/")
    return "node_modules" not in folders and (name in _NAMES or name.endswith(".tgz"))


class Npm(Fetcher):
    name = "npm"
    outputs = ("**/node_modules",)
    # Where Vite, Babel and the like keep their own caches.
    scratch = tuple(f"**/node_modules/{name}" for name in (".cache", ".vite*", ".tmp"))

    def inputs(self, tree: Tree) -> Tree:
        files = {path: file for path, file in tree.files.items() if is_npm_file(path)}
        return Tree.empty(tree.git).with_files(files)

    def hosts(self, sandbox: Sandbox) -> Sequence[str]:
        asked = sandbox.run(["npm", "config", "get", "registry"], timeout=120, cwd="/tmp")
        return asked.stdout.split()[:1]

    def host_mirrors(self) -> Mapping[str, str]:
        return host_registries()

    def run(self, sandbox: Sandbox, network: Network) -> Result:
        registries = {name: url for name, url in network.mirrors.items() if name.startswith("@")}
        options = [f"--{scope}:registry={url}" for scope, url in registries.items()]
        if default := network.mirrors.get("npm") or next(iter(network.hosts), None):
            registries[""] = posixpath.join(default, "")
            options.append(f"--registry={default}")

        def install(*more: str) -> Result:
            _point_lock_files(sandbox, registries, network.aliases)
            # Not `ci`: an agent that adds a package has no network to update the lock file with.
            argv = ["npm", "install", *_OPTIONS, *options, *more]
            result = sandbox.run(argv, timeout=SECONDS, env={**network.env, **_QUIET})
            if "code ERESOLVE" in result.stderr and "--legacy-peer-deps" not in options:
                # Such projects say so in .npmrc, which is a secret file and not here.
                options.append("--legacy-peer-deps")
                return install(*more)
            if unsupported := _UNSUPPORTED.search(result.stderr):
                raise NotFetched(
                    "The npm dependencies were not fetched: packages from git, and the links of "
                    f"pnpm and Yarn, are not supported. {unsupported[2]}"
                )
            return result

        # A mirror lists its files under its real address, where they would lack the credentials.
        if len(registries) > 1 or "npm" in network.mirrors:
            resolved = install("--package-lock-only")
            if resolved.exit_code:
                return resolved
        return install()

    def is_outage(self, result: Result) -> bool:
        return bool(_OUTAGE.search(result.stderr))


def _point_lock_files(
    sandbox: Sandbox, registries: Mapping[str, str], aliases: Mapping[str, str]
) -> None:
    """A lock file names the registry that its author used. Its hashes hold at any other."""

    def pointed(match: re.Match[str]) -> str:
        key, origin, path = match.groups()
        if origin in aliases or origin in aliases.values():
            return key + aliases.get(origin, origin) + path
        tarball = _TARBALL.search(path)
        if tarball and (registry := registries.get(tarball[2]) or registries.get("")):
            return key + json.dumps(registry)[1:-1] + tarball[1]
        return match[0]

    found = sandbox.get([*LOCK_FILES, "yarn.lock"])
    texts = {path: content.decode(errors="replace") for path, content in found.items()}
    sandbox.put({path: _RESOLVED.sub(pointed, text).encode() for path, text in texts.items()})


NPM = Npm()
