// Package stuckjobs tests doctor against jobs that are stuck for a known cause on real daemons, and against
// recordings of them.
//
// With the daemons installed, "go test -run RealDaemons -seed N" creates 100 such jobs. -record DIR saves each round.
package stuckjobs
