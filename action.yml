name: Playproof
description: Plays a game before and after a change, and reports what differs. Needs no server.
branding: {icon: play, color: green}

inputs:
  path:
    description: The game's folder, or one above it.
    default: .
  base:
    description: The revision to judge against. By default, what the pull request or push is on.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.before }}
  waive:
    description: Tests, or playproof.yaml, whose change is meant. One on each line, or `all`.
    default: ${{ contains(github.event.pull_request.labels.*.name, 'playproof-waive') && 'all' || '' }}
  artifact:
    description: The name of the uploaded report. Give each game of a workflow its own.
    default: playproof-report

outputs:
  status:
    description: passed, failed or unverified.
    value: ${{ steps.judge.outputs.status }}
  report:
    description: The folder with report.md, index.html and report.sarif.
    value: ${{ runner.temp }}/${{ inputs.artifact }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # -I, here and below: a module in the checkout must not take the place of Playproof's own.
    - name: Install Playproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/playproof"
        "$RUNNER_TEMP/playproof/bin/pip" install --quiet --no-compile \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"

    - id: game
      name: Find the game
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
      run: |
        "$RUNNER_TEMP/playproof/bin/python" -I -m playproof.github_action toolchain

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/playproof-toolchain.tar
        key: playproof-${{ runner.arch }}-${{ steps.game.outputs.toolchain }}

    - name: Load the toolchain
      if: steps.cache.outputs.cache-hit == 'true'
      shell: bash
      run: docker load --quiet --input "$RUNNER_TEMP/playproof-toolchain.tar"

    - id: judge
      name: Judge the change
      shell: bash
      env:
        PLAYPROOF_SANDBOX: docker
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_WAIVE: ${{ inputs.waive }}
        INPUT_REPORT: ${{ runner.temp }}/${{ inputs.artifact }}
      run: |
        "$RUNNER_TEMP/playproof/bin/python" -I -m playproof.github_action judge

    - if: ${{ !cancelled() && steps.judge.outputs.status }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/${{ inputs.artifact }}

    # Also when the change failed: its next push should not have to build the toolchain again.
    - id: saved
      name: Save the toolchain
      if: ${{ !cancelled() && steps.judge.outputs.status && steps.cache.outputs.cache-hit != 'true' }}
      continue-on-error: true
      shell: bash
      env:
        IMAGE: playproof-toolchain:${{ steps.game.outputs.toolchain }}
      run: docker save --output "$RUNNER_TEMP/playproof-toolchain.tar" "$IMAGE"

    - if: ${{ !cancelled() && steps.saved.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/playproof-toolchain.tar
        key: ${{ steps.cache.outputs.cache-primary-key }}
