// Package golden holds the end-to-end cases: input, command, expected output. Each .txtar file is a
// testscript; "go test ./golden -update" rewrites the expected output of those that fail.
package golden
