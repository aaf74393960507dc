# Reviews each pull request, and each push to the default branch.
name: qpolicy

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  policy:
    if: github.event_name == 'pull_request' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # compare reads the old policy from git
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
          cache: false
      - name: Install qpolicy
        env:
          QPOLICY_REPOSITORY: @REPOSITORY@ # the git URL of a copy of qpolicy that you trust
          QPOLICY_VERSION: @VERSION@ # a release tag or a full commit ID
        run: |
          @INSTALL@
      - run: qpolicy fmt --check .
      - run: qpolicy check . --format github
      - run: qpolicy test .
      - run: qpolicy build . -o out --check
      - name: Compare behaviour
        env: # passed as variables, so that the shell never evaluates a branch name
          TARGET: ${{ github.base_ref }}
          BEFORE: ${{ github.event.before }}
        run: |
          base=${TARGET:+refs/remotes/origin/$TARGET}
          base=${base:-$BEFORE}
          files=
          case $base in *[!0]*) files=$(git ls-tree --name-only "$base") ;; esac # all zeros on a first push
          case $files in
            *.qp*) qpolicy compare . --against "$base" --format markdown ;;
            *) echo "No earlier policy to compare with." ;;
          esac | tee -a "$GITHUB_STEP_SUMMARY"
