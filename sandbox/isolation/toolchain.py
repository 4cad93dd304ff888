"""What a toolchain holds, and the steps that every way of building one shares."""

import hashlib
import os
import shlex
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from workspace.errors import Unavailable

Progress = Callable[[str], object]

SUITE = "forky"
USER_ID = 61234
UNUSED_DAYS = 30
# For pictures of games whose text is Latin, Chinese, Japanese, Korean or emoji.
FONTS = ("fonts-dejavu-core", "fonts-wqy-microhei", "fonts-noto-color-emoji")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Holds a hash of the installed packages and their versions.
VERSIONS_FILE = "/etc/playproof-versions"
# Where a build finds its script and the host's certificates. Removed when it ends.
BUILD_FOLDER = "/playproof-build"
# A mirror's index may be out of date. Its signature is still checked.
APT_OPTIONS = ('Acquire::Min-ValidTime "31536000";', 'Acquire::Retries "3";')

_FINISH = f"""
echo 'playproof:x:{USER_ID}:{USER_ID}::/tmp/home:/bin/sh' >>/etc/passwd
echo 'playproof:x:{USER_ID}:' >>/etc/group
mkdir -m 1777 /work
dpkg-query --show | sha256sum | cut -c-12 >{VERSIONS_FILE}
rm -rf {BUILD_FOLDER} /root/.cache /root/.npm /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
"""
_DOWNLOAD_SETTINGS = {
    *("http_proxy", "https_proxy", "no_proxy"),
    *("pip_index_url", "npm_config_registry"),
}
CERTIFICATE_SETTINGS = ("SSL_CERT_FILE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE")


@dataclass(frozen=True)
class Recipe:
    name: str
    packages: tuple[str, ...]
    setup: str = ""
    """Shell commands run once the packages are in, as root and with the network."""
    memory: int | None = None
    """Bytes that its sandbox needs, where the usual limit is too low."""
    brought: str = ""
    """Tells apart any program that a session brings in from the host, for a verdict's sake."""

    @property
    def all_packages(self) -> list[str]:
        # The supervisor's language, and "localhost" where Docker leaves /etc/hosts empty.
        return sorted({"python3", "libnss-myhostname", *self.packages})

    @property
    def digest(self) -> str:
        parts = [SUITE, *self.all_packages, self.setup, _FINISH]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]

    @property
    def label(self) -> str:
        return f"{self.name}-{self.digest}"


def build_files(recipe: Recipe, install: str = "") -> dict[str, bytes]:
    """The contents of BUILD_FOLDER, whose `build.sh` turns a Debian system into the toolchain."""
    settings = {
        key: value for key, value in os.environ.items() if key.lower() in _DOWNLOAD_SETTINGS
    }
    settings |= {"PATH": PATH, "HOME": "/root", "DEBIAN_FRONTEND": "noninteractive"}
    found, apt_options = {}, list(APT_OPTIONS)
    if bundle := certificate_bundle():
        found["ca.pem"] = bundle.read_bytes()
        settings |= dict.fromkeys(CERTIFICATE_SETTINGS, f"{BUILD_FOLDER}/ca.pem")
        apt_options.append(f'Acquire::https::CAInfo "{BUILD_FOLDER}/ca.pem";')
    exports = [f"export {key}={shlex.quote(value)}" for key, value in settings.items()]
    script = ["set -e", "umask 022", *exports, install, f"(\n:\n{recipe.setup}\n)", _FINISH]
    return {
        **found,
        "apt.conf": "\n".join(apt_options).encode(),
        "build.sh": "\n".join(script).encode(),
    }


def certificate_bundle() -> Path | None:
    bundle = Path(os.environ.get("SSL_CERT_FILE") or "/etc/ssl/certs/ca-certificates.crt")
    return bundle if bundle.is_file() else None


def follow_build(
    recipe: Recipe, log: Iterable[bytes], succeeded: Callable[[], bool], progress: Progress
) -> None:
    """Reports each stage as it begins, and raises with the end of the log if the build fails."""
    stages = {
        "Get:": "downloading packages",
        "I: downloading": "downloading packages",
        "Unpacking ": "unpacking packages",
        "I: installing remaining": "installing packages",
        "Setting up ": "setting up packages",
        "I: running --customize": "finishing",
    }
    last: deque[str] = deque(maxlen=15)
    reported = set()
    for chunk in log:
        for line in chunk.decode(errors="replace").splitlines():
            last.append(line)
            for start, stage in stages.items():
                if line.startswith(start) and stage not in reported:
                    reported.add(stage)
                    progress(f"Building the {recipe.name} toolchain: {stage}")
    if not succeeded():
        raise Unavailable("\n".join([f"The {recipe.name} toolchain could not be built:", *last]))
