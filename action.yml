name: Memsieve check
description: Check AGENTS.md, CLAUDE.md, rules and skills for dead names, secrets, planted instructions and contradictions.
branding:
  icon: filter
  color: green

inputs:
  paths:
    description: Files and folders to check, one a line. By default, all of the working directory.
    default: ""
  select:
    description: Run only these checks, separated by commas.
    default: ""
  ignore:
    description: Leave out these checks, separated by commas.
    default: ""
  sarif-file:
    description: Also write the findings to this file, as SARIF.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."

# Inputs reach the scripts only as variables, so none is ever read as code.
runs:
  using: composite
  steps:
    - name: Install Memsieve
      shell: bash
      env:
        UV_PROJECT_ENVIRONMENT: ${{ runner.temp }}/memsieve
      run: |
        cd "$GITHUB_ACTION_PATH"
        uv=$(python3 scripts/bootstrap.py)
        UV_COMPILE_BYTECODE=0 "$uv" sync --frozen --no-dev --quiet

    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          export GIT_TERMINAL_PROMPT=0
          fetch=(git fetch --quiet --no-tags --no-recurse-submodules --unshallow origin)
          "${fetch[@]}" "$(git rev-parse HEAD)" || "${fetch[@]}" ||
            echo "::warning title=memsieve::The history could not be fetched, so dead names may be missed. Give actions/checkout 'fetch-depth: 0'."
        fi

    - name: Check the instruction files
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INSTALLED: ${{ runner.temp }}/memsieve
        PATHS: ${{ inputs.paths }}
        SELECT: ${{ inputs.select }}
        IGNORE: ${{ inputs.ignore }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        programs=$INSTALLED/bin
        [ -d "$programs" ] || programs=$INSTALLED/Scripts
        arguments=(--no-auto-memory ${SELECT:+"--select=$SELECT"} ${IGNORE:+"--ignore=$IGNORE"} --)
        while IFS= read -r path; do
          [ -z "$path" ] || arguments+=("$path")
        done <<<"$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          "$programs/memsieve" check --format sarif --exit-zero "${arguments[@]}" >"$SARIF_FILE"
        fi
        "$programs/memsieve" check --format github "${arguments[@]}"
