# Shared by the other scripts. Sourced from the root of the checkout.

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'Error: %s\n' "$*" >&2; exit 2; }
have() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -E "$@"; fi; }

PATH="$PWD/.tools/bin:$PATH:/usr/sbin:/sbin"

# Installs those of the named Debian packages that are missing. Fails where it cannot.
install_packages() {
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    if ! have apt-get || { [ "$(id -u)" != 0 ] && ! have sudo; }; then
        say "Please install: ${missing[*]}"
        return 1
    fi
    say "Installing on this system, with apt: ${missing[*]}"
    # One unreachable source must not stop an install from the others.
    as_root apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive as_root apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" >/dev/null
}

# Makes .venv hold the given requirement, at the locked versions.
install_python() {
    if ! have uv; then
        have python3 || fail "Install Python 3.11 or later, or uv."
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        say "Installing uv into .tools/"
        python3 -m venv .tools
        .tools/bin/pip install -q --disable-pip-version-check uv
    fi
    if [ ! -x .venv/bin/python ]; then
        say "Installing Playproof's Python packages into .venv/"
        uv venv -q --python '>=3.11' .venv
    fi
    uv pip install -q --python .venv --compile-bytecode -c requirements.lock -e "$1"
    PATH="$PWD/.venv/bin:$PATH"
}

run_linters() {
    say "Checking the code"
    ruff check
    ruff format --check
    mypy
    lint-imports
    # The games under tests/ and the demo's are input, and some are faulty on purpose.
    git ls-files -z 'core/*.gd' 'addons/*.gd' | xargs -0 -r gdlint
    python -m django makemigrations --check --dry-run --settings tests.settings
}

# Asks the engine itself: a `docker` command may be there without one, or the other way round.
docker_answers() {
    python -c 'from sandbox.isolation.docker import Docker; Docker()' 2>/dev/null
}

BUBBLEWRAP_PACKAGES=(bubblewrap mmdebstrap debian-archive-keyring uidmap)
