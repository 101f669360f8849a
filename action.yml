name: pansa
description: Judge solutions, verify problems or grade a class, under limits and in a sandbox
inputs:
  args:
    description: Arguments for pansa, split at whitespace. Without any, it is only put on the path
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src problems -type f -exec shasum {} + | sort | shasum | cut -c1-40)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/pansa
        key: pansa-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/pansa"
    - shell: bash
      env:
        PANSA_ARGS: ${{ inputs.args }}
      run: |
        echo "$RUNNER_TEMP/pansa/bin" >>"$GITHUB_PATH"
        read -r -d '' -a args <<<"$PANSA_ARGS" || true
        if [[ ${#args[@]} -gt 0 ]]; then "$RUNNER_TEMP/pansa/bin/pansa" "${args[@]}"; fi
