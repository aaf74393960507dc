// Package benchmarks measures the processor time and peak memory of whole qpolicy commands on generated sites, on Linux.
package benchmarks
