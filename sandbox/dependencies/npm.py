"""Installs a project's npm packages, without running their install scripts.

npm reads its own lock files and Yarn 1's. For any other, it fetches the tool that does.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from sandbox.dependencies.fetcher import Fetcher, Network, NotFetched
from sandbox.dependencies.npmrc import host_registries
from sandbox.isolation import Result, Sandbox
from workspace.git.tree import Tree

SECONDS = 900
LOCK_FILES = ("npm-shrinkwrap.json", "package-lock.json")
PNPM_LOCK, YARN_LOCK = "pnpm-lock.yaml", "yarn.lock"
TOOLS = "/work/package-managers"
TOOLS_PATH = f"{TOOLS}/node_modules/.bin"
"""Where a project's scripts find `pnpm` and `yarn`."""
# From version 9 on, pnpm passes over an older lock file.
PNPM, OLD_PNPM = "pnpm@10.34.11", "pnpm@8.15.9"
YARN, MODERN_YARN = "yarn@1.22.22", "@yarnpkg/cli-dist@4.19.0"
TOOL_SETTINGS = {
    # Or they would fetch, or insist on, the very version that package.json names.
    "npm_config_manage_package_manager_versions": "false",
    "npm_config_package_manager_strict": "false",
    "SKIP_YARN_COREPACK_CHECK": "1",
    "npm_config_verify_deps_before_run": "false",
}
_NAMES = {"package.json", "pnpm-workspace.yaml", PNPM_LOCK, YARN_LOCK, *LOCK_FILES}
_QUIET = {"NODE_NO_WARNINGS": "1", "npm_config_logs_max": "0"}
_OPTIONS = (
    *("--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--no-update-notifier"),
    *("--cache=/work/npm-cache", "--loglevel=error", "--fetch-retries=1"),
    *("--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=2000"),
    # The allow-list decides on addresses. A package from git would have its scripts run.
    *("--allow-remote=all", "--allow-git=none"),
)
_PNPM_OPTIONS = (
    *("--ignore-scripts", "--ignore-pnpmfile", "--no-frozen-lockfile", "--loglevel=error"),
    *("--store-dir=/work/npm-cache/pnpm", "--fetch-retries=1", "--fetch-retry-mintimeout=500"),
    # Many projects ask for this in .npmrc, and it does the others no harm.
    "--shamefully-hoist",
)
# How a lock file points into a registry: its origin, the package's scope, and the rest.
_RESOLVED = re.compile(r'(resolved"?:? "|tarball: )(https?://[^/"]+)(/[^"}\s]*)')
_TARBALL = re.compile(r"/((?:(@[^/]+)/)?[^/@]+/-/(?:@[^/]+/)?[^/]+\.tgz(?:#\w+)?)$")
_UNSUPPORTED = re.compile(r"code (EALLOWGIT|EUNSUPPORTEDPROTOCOL)\n(?s:(.{,300}))")
_OUTAGE = re.compile(
    r"code (E5\d\d|E429|E40[137]|ECONN\w+|E\w*TIME\w*OUT|EPIPE|\w*(CERT|SSL)\w*)\b"
    r"|ERR_PNPM_(META_FETCH_FAIL|FETCH_(5\d\d|429|40[137]))|Response Code: (5\d\d|429|40[137])"
    r"|YN0041|RequestError"
)


def is_npm_file(path: str) -> bool:
    *folders, name = path.split("/")
    is_patch = folders[-1:] == ["patches"] and name.endswith(".patch")
    return "node_modules" not in folders and (name in _NAMES or name.endswith(".tgz") or is_patch)


def tools_run_by(scripts: Iterable[str]) -> set[str]:
    return {tool for script in scripts for tool in re.findall(r"\b(?:pnpm|yarn)\b", script)}


class Npm(Fetcher):
    name = "npm"
    outputs = ("**/node_modules", TOOLS)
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

        files = sandbox.get(["**/package.json", PNPM_LOCK, YARN_LOCK, *LOCK_FILES])
        manager, env = _manager(files), {**network.env, **_QUIET, **TOOL_SETTINGS}
        if tools := _tools(manager, files):
            argv = ["npm", "install", *_OPTIONS, *options, f"--prefix={TOOLS}", *tools]
            if (result := sandbox.run(argv, timeout=SECONDS, env=env, cwd="/tmp")).exit_code:
                raise NotFetched(
                    f"{' and '.join(tools)} could not be fetched: {result.stderr[-600:]}"
                )
        if manager == "yarn":
            return _yarn(sandbox, registries, env)

        def install(*more: str) -> Result:
            _point_lock_files(sandbox, registries, network.aliases)
            if manager == "pnpm":
                argv = [f"{TOOLS_PATH}/pnpm", "install", *_PNPM_OPTIONS, *options, *more]
                return sandbox.run(argv, timeout=SECONDS, env=env)
            # Not `ci`: an agent that adds a package has no network to update the lock file with.
            argv = ["npm", "install", *_OPTIONS, *options, *more]
            result = sandbox.run(argv, timeout=SECONDS, env=env)
            if "code ERESOLVE" in result.stderr and "--legacy-peer-deps" not in options:
                # Such projects say so in .npmrc, which is a secret file and not here.
                options.append("--legacy-peer-deps")
                return install(*more)
            if unsupported := _UNSUPPORTED.search(result.stderr):
                raise NotFetched(
                    "The npm dependencies were not fetched: packages from git are not supported, "
                    f"nor the links of pnpm and Yarn without their lock file. {unsupported[2]}"
                )
            return result

        # A mirror lists its files under its real address, where they would lack the credentials.
        if len(registries) > 1 or "npm" in network.mirrors:
            resolved = install("--lockfile-only" if manager == "pnpm" else "--package-lock-only")
            if resolved.exit_code:
                return resolved
        return install()

    def is_outage(self, result: Result) -> bool:
        return bool(_OUTAGE.search(result.stderr + result.stdout))


def _manager(files: Mapping[str, bytes]) -> str:
    """The tool for the lock file. Of several, the one that package.json names, or else npm."""
    locked = {
        "npm": any(name in files for name in LOCK_FILES),
        "pnpm": PNPM_LOCK in files,
        "yarn": b"__metadata:" in files.get(YARN_LOCK, b""),
    }
    named = re.findall(r'"packageManager"\s*:\s*"(\w+)@', str(files.get("package.json")))
    return next((name for name in (*named, *locked) if locked.get(name)), "npm")


def _tools(manager: str, files: Mapping[str, bytes]) -> list[str]:
    wanted = {manager}
    for path, content in files.items():
        # What is wrong with such a file is for the tool to say.
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            if path.endswith("package.json"):
                wanted |= tools_run_by(json.loads(content)["scripts"].values())
    is_old = re.search(rb"(?m)^\W*lockfileVersion: .?[1-8]\.", files.get(PNPM_LOCK, b""))
    return [
        *[OLD_PNPM if is_old else PNPM] * ("pnpm" in wanted),
        # Yarn 1 runs a script on any node_modules, and later ones only beside their own records.
        *[YARN] * ("yarn" in wanted),
    ]


def _yarn(sandbox: Sandbox, registries: Mapping[str, str], env: Mapping[str, str]) -> Result:
    """The project's own .yarnrc.yml is a secret file and not here."""
    scopes = {name[1:]: {"npmRegistryServer": url} for name, url in registries.items() if name}
    settings = {
        "nodeLinker": "node-modules",
        "enableScripts": False,
        "enableImmutableInstalls": False,
        "enableTelemetry": False,
        "globalFolder": "/work/npm-cache/yarn",
        "npmRegistryServer": registries[""].rstrip("/"),
        "npmScopes": scopes,
        "unsafeHttpWhitelist": ["*"],
        "httpProxy": env["http_proxy"],
        "httpsProxy": env["https_proxy"],
    }
    sandbox.put({".yarnrc.yml": json.dumps(settings).encode()})
    argv = [
        "npm",
        "exec",
        *_OPTIONS,
        f"--registry={registries['']}",
        "--yes",
        f"--package={MODERN_YARN}",
    ]
    return sandbox.run(
        [*argv, "--", "yarn", "install", "--mode=skip-build"], timeout=SECONDS, env=env
    )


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

    found = sandbox.get([*LOCK_FILES, PNPM_LOCK, YARN_LOCK])
    texts = {path: content.decode(errors="replace") for path, content in found.items()}
    sandbox.put({path: _RESOLVED.sub(pointed, text).encode() for path, text in texts.items()})


NPM = Npm()
