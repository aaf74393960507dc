# The .deb and the .rpm. Sources are relative to the staged tree.
name: qpolicy
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: admin
priority: optional
maintainer: The qpolicy project
license: Apache-2.0
description: |-
  Compiler and linter for Torque and Maui cluster policy
  Finds the jobs that a configuration accepts but can never run, before the
  change reaches the cluster.
rpm:
  buildhost: localhost
contents:
  - { src: bin/qpolicy, dst: /usr/bin/qpolicy }
  - { src: lib/systemd/system/qpolicy-run.service, dst: /usr/lib/systemd/system/qpolicy-run.service }
  - { src: share/man/man1/*, dst: /usr/share/man/man1/ }
  - { src: share/bash-completion/completions/qpolicy, dst: /usr/share/bash-completion/completions/qpolicy }
  - { src: share/fish/vendor_completions.d/qpolicy.fish, dst: /usr/share/fish/vendor_completions.d/qpolicy.fish }
  - { src: share/zsh/site-functions/_qpolicy, dst: /usr/share/zsh/vendor-completions/_qpolicy, packager: deb }
  - { src: share/zsh/site-functions/_qpolicy, dst: /usr/share/zsh/site-functions/_qpolicy, packager: rpm }
  - { src: share/qpolicy, dst: /usr/share/qpolicy, type: tree }
  - { src: share/doc/qpolicy, dst: /usr/share/doc/qpolicy, type: tree }
  - { src: share/doc/qpolicy/LICENSE, dst: /usr/share/doc/qpolicy/copyright, packager: deb }
