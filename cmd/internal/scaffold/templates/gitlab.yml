# Reviews each merge request, and each push to the default branch.
qpolicy:
  image: golang:1.27
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0" # compare reads the old policy from git
    QPOLICY_REPOSITORY: @REPOSITORY@ # the git URL of a copy of qpolicy that you trust
    QPOLICY_VERSION: @VERSION@ # a release tag or a full commit ID
  script:
    - |
      @INSTALL@
    - qpolicy fmt --check .
    - qpolicy check .
    - qpolicy test .
    - qpolicy build . -o out --check
    - |
      set -o pipefail
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}
      files=
      case $base in *[!0]*) files=$(git ls-tree --name-only "$base") ;; esac # all zeros on a first push
      case $files in
        *.qp*) qpolicy compare . --against "$base" --format markdown ;;
        *) echo "No earlier policy to compare with." ;;
      esac | tee comparison.md
  artifacts:
    when: always
    expose_as: comparison
    paths: [comparison.md]
