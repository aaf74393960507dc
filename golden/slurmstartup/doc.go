// Package slurmstartup compares the reader of slurm.conf with recordings of slurmctld at startup.
//
// Each line of testdata/cases.tsv has the text that is appended to baseConfiguration, with Go's escapes, and its
// outcome on each of recordedReleases. To record the release of $SLURM_PREFIX, or else of $PATH, as root:
//
//	go test ./golden/slurmstartup -run OnRealDaemons -record
package slurmstartup
