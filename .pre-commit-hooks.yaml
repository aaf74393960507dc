# A site is checked as a whole, and deleting a file can break it, so every hook but fmt runs on every commit.
- id: qpolicy-fmt
  name: qpolicy fmt
  description: Format the changed policy files.
  language: golang
  entry: qpolicy fmt
  files: \.qp$
- id: qpolicy-check
  name: qpolicy check
  description: Type-check and lint the site.
  language: golang
  entry: qpolicy check
  args: [.]
  pass_filenames: false
  always_run: true
- id: qpolicy-test
  name: qpolicy test
  description: Run the policy's tests.
  language: golang
  entry: qpolicy test
  args: [.]
  pass_filenames: false
  always_run: true
- id: qpolicy-build
  name: qpolicy build --check
  description: Fail if the generated files are stale.
  language: golang
  entry: qpolicy build --check
  args: [., -o, out]
  pass_filenames: false
  always_run: true
