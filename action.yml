name: qpolicy
description: Check a Torque, Maui or Slurm site, and annotate the pull request with its findings.

inputs:
  site:
    description: The policy or the native files. One file or directory on each line.
    default: .
  fail-on:
    description: The lowest severity that fails the step (error, warning or note).
    default: error
  baseline:
    description: A file of known findings to hide.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
      with:
        go-version: "1.27"
        cache: false
    - name: Build qpolicy from the revision of this action
      shell: bash
      run: |
        CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/qpolicy/" ./cmd/qpolicy
        echo "$RUNNER_TEMP/qpolicy" >>"$GITHUB_PATH"
    - name: Check the site
      shell: bash
      env: # passed as variables, so that the shell never evaluates an input
        SITE: ${{ inputs.site }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        arguments=(--format github "--fail-on=$FAIL_ON" "--baseline=$BASELINE")
        while IFS=$' \t\r' read -r path; do
          case $path in
            '') ;;
            -*) arguments+=("./$path") ;; # a name, not a flag
            *) arguments+=("$path") ;;
          esac
        done <<<"$SITE"
        qpolicy check "${arguments[@]}"
