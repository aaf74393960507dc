package fuzz

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/lang"
)

const smallPolicy = `cluster c { server = head }
nodes all { hosts = "n[1-4]", cores = 4 }
queue batch { max { walltime = 2d } }
`

// FuzzFlagsAndPartialText reads each input as --fail-on, as --vary, and as the half-typed text of an editor.
func FuzzFlagsAndPartialText(f *testing.F) {
	for _, text := range []string{
		"stuck,wait=30m,p95-wait=20%", "queue.batch.max.walltime=1d", "cluster.server=other", "maui.USERCFG.ann.MAXJOB=2",
		"torque.queue.batch.resources_max.walltime=1:00:00", "BACKFILLPOLICY=BESTFIT", "queue a extends b {\n  runs_on = [\"al # why\n",
	} {
		f.Add(text, uint8(9))
	}
	f.Fuzz(func(t *testing.T, text string, cursor uint8) {
		if _, err := gate.ParseConditions(strings.Split(text, ",")); err != nil && err.Error() == "" {
			t.Error("the conditions are rejected with an empty message")
		}
		key, value, _ := strings.Cut(text, "=")
		for _, inputs := range [][]source.Input{addToValidSite(source.MOM, ""), {{Type: source.Policy, File: newFile("site.qp", smallPolicy)}}} {
			if site, err := compile.LoadInputs(inputs, compile.Override{Source: "--vary", Path: strings.Split(key, "."), Value: value}); err == nil {
				assertValidFindings(t, site.Findings...)
			}
		}
		inputFile := newFile("site.qp", text)
		offset := min(int(cursor), len(inputFile.Text))
		if token, ok := lang.FindTokenAt(inputFile, offset); ok && (token.Range.Start > offset || token.Range.End < offset || token.InnerRange().Len() < 0) {
			t.Errorf("the token at %d runs from %d to %d", offset, token.Range.Start, token.Range.End)
		}
	})
}
