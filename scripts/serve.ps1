# Sets up whatever is missing on Windows, then runs `playproof serve` with the arguments given.
$ErrorActionPreference = 'Stop'
Set-Location (Split-Path $PSScriptRoot)
$env:PATH = "$PWD\.tools\Scripts;$env:PATH"

function Confirm-Success { if ($LASTEXITCODE) { exit 2 } }

if (-not (Get-Command uv -ErrorAction SilentlyContinue)) {
    Write-Host '==> Installing uv into .tools\'
    python -m venv .tools; Confirm-Success
    .tools\Scripts\pip install -q --disable-pip-version-check uv; Confirm-Success
}
if (-not (Test-Path .venv\Scripts\python.exe)) {
    Write-Host "==> Installing Playproof's Python packages into .venv\"
    uv venv -q --python '>=3.11' .venv; Confirm-Success
}
uv pip install -q --python .venv --compile-bytecode -c requirements.lock -e .; Confirm-Success

Write-Host "==> The playproof command is in $PWD\.venv\Scripts. Add that folder to your PATH."
.venv\Scripts\playproof serve @args
exit $LASTEXITCODE
