// Package maui reads maui.cfg and the output of showconfig into a cluster and a statement log. The cluster gets
// the value that Maui 3.3.1 stores for each line, which may differ from the value written.
package maui
