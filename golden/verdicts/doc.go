// Package verdicts compares the verdicts of "qpolicy explain" with what real Torque and Maui daemons do.
// The live test is opt-in, and testdata holds recordings of it.
package verdicts
