if [ -z "$QPOLICY_REPOSITORY" ]; then
  echo "Cannot install qpolicy: in this job's file, set QPOLICY_REPOSITORY to the git URL of a copy of qpolicy that you trust." >&2
  exit 1
fi
if [[ $QPOLICY_VERSION =~ ^[0-9a-f]{40}$ ]]; then
  refspec=$QPOLICY_VERSION
elif [[ $QPOLICY_VERSION =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
  refspec=refs/tags/$QPOLICY_VERSION:refs/tags/$QPOLICY_VERSION
else
  echo "Cannot install qpolicy: in this job's file, set QPOLICY_VERSION to a release tag (v1.2.3) or a full commit ID." >&2
  exit 1
fi
checkout=$(mktemp -d)
git -C "$checkout" init -q
git -C "$checkout" fetch -q --depth 1 -- "$QPOLICY_REPOSITORY" "$refspec"
git -C "$checkout" checkout -q --detach FETCH_HEAD
CGO_ENABLED=0 go install -C "$checkout" ./cmd/qpolicy
