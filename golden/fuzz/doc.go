// Package fuzz holds the fuzz targets that follow a parser's result on into the compiler and the
// rules. "make fuzz" runs them; "go test" runs their seeds, and the findings kept in testdata.
package fuzz
