"""Builds a toolchain as a folder, with mmdebstrap. It needs a Debian mirror and no registry."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from sandbox.isolation import toolchain
from sandbox.isolation.toolchain import BUILD_FOLDER, SUITE, Progress, Recipe
from workspace.cache import cache_folder
from workspace.errors import Unavailable

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
# The manual's folders stay: Java does not install without them.
_UNUSED = ("/usr/share/doc/*", "/usr/share/man/*.gz", "/usr/share/locale/*")


def folder(recipe: Recipe) -> Path:
    return cache_folder("toolchains") / recipe.label


def versions(recipe: Recipe) -> str | None:
    file = folder(recipe) / toolchain.VERSIONS_FILE.lstrip("/")
    return file.read_text().strip() if file.exists() else None


def build(recipe: Recipe, progress: Progress) -> None:
    """The caller holds the recipe's lock. The folder appears whole or not at all."""
    if not shutil.which("mmdebstrap") or not _KEYRING.exists():
        raise Unavailable(
            "Building a toolchain without a container registry needs mmdebstrap and Debian's "
            "keys: sudo apt install mmdebstrap debian-archive-keyring uidmap"
        )
    partial = folder(recipe).with_name(f"{recipe.label}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(mode=0o755)
    with tempfile.TemporaryDirectory() as inputs:
        for name, content in toolchain.build_files(recipe).items():
            Path(inputs, name).write_bytes(content)
        command = _command(recipe, inputs)
        pipe = subprocess.PIPE
        # Through tar, so that the files belong to this user even when mmdebstrap maps user ids.
        extract = ["tar", "-x", "--no-same-owner", "--exclude=./dev/*", "-C", str(partial)]
        with (
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe) as maker,
            subprocess.Popen(extract, stdin=maker.stdout, umask=0o022) as tar,
        ):
            assert maker.stdout and maker.stderr
            maker.stdout.close()
            try:
                toolchain.follow_build(
                    recipe, maker.stderr, lambda: maker.wait() == tar.wait() == 0, progress
                )
            finally:
                maker.terminate()
    (partial / "work").chmod(0o1777)
    partial.rename(folder(recipe))


def _command(recipe: Recipe, inputs: str) -> list[str]:
    apt_options = [*toolchain.APT_OPTIONS, *_host_apt_options()]
    if bundle := toolchain.certificate_bundle():
        apt_options.append(f'Acquire::https::CAInfo "{bundle}";')
    return [
        "mmdebstrap",
        f"--mode={'root' if os.getuid() == 0 else 'unshare'}",
        "--variant=essential",
        "--format=tar",
        f"--keyring={_KEYRING}",
        f"--include={','.join(recipe.all_packages)}",
        *(f"--aptopt={option}" for option in apt_options),
        *(f"--dpkgopt=path-exclude={pattern}" for pattern in _UNUSED),
        "--dpkgopt=force-unsafe-io",
        f'--customize-hook=mkdir "$1{BUILD_FOLDER}"',
        f"--customize-hook=sync-in {shlex.quote(inputs)} {BUILD_FOLDER}",
        f'--customize-hook=env -i "$(command -v chroot)" "$1" /bin/sh {BUILD_FOLDER}/build.sh',
        # Nothing of the host stays behind: these hold its name, its proxy and its mirror.
        '--customize-hook=cd "$1/etc" && rm -f hostname resolv.conf apt/apt.conf.d/99mmdebstrap',
        SUITE,
        "-",
        *_host_mirror(),
    ]


def _host_mirror() -> list[str]:
    """The Debian mirror that this machine uses; with none, mmdebstrap takes its own default."""
    release = ("Origin: Debian", "Label: Debian")
    mirrors = _ask("apt-get", "indextargets", "--format", "$(REPO_URI)", *release)
    return [mirror for mirror in mirrors if mirror.startswith("http")][:1]


def _host_apt_options() -> list[str]:
    wanted = ("Acquire::http::Proxy", "Acquire::https::Proxy")
    return _ask("apt-config", "dump", "--no-empty", *wanted)


def _ask(*command: str) -> list[str]:
    return subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
