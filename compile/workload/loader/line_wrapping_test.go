package loader

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// wrapLines wraps each line longer than width at its last blank within width, or else at the next one. If breaksWords is true,
// it wraps exactly at width. It puts quote, such as "> ", before every output line.
func wrapLines(text string, width int, breaksWords bool, quote string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		for len(line) > width+1 {
			end, next := width, width
			if !breaksWords {
				if end = strings.LastIndexAny(line[:width+1], " \t"); end <= 0 {
					end = width + strings.IndexAny(line[width:], " \t\n")
				}
				if next = end + 1; next == len(line) {
					break
				}
			}
			out.WriteString(quote + line[:end] + "\n")
			line = line[next:]
		}
		out.WriteString(quote + line)
	}
	return out.String()
}

func TestLoad_WrappedSWF(t *testing.T) {
	clean := "; Note: " + strings.Repeat("this log was cleaned of flurries ", 60) + "\n; Acknowledge: the staff of the centre, who gave this log to the archive in 2004\n; Queue: 1 long\n"
	for i := range 30 {
		for word := range strings.FieldsSeq(formatTraceLine(i, 1000*i, 5, 100+i, 6, 86400, 1, 1)) {
			clean += fmt.Sprintf("%*s ", 5+i%5, word)
		}
		clean = strings.TrimSuffix(clean, " ") + "\n"
	}
	expected := must(loadText(clean))
	for width := 64; width <= 80; width++ {
		assertEqual(t, must(loadText(wrapLines(clean, width, false, ""))), expected)
		assertEqual(t, must(loadText(wrapLines(clean, width, false, "> "))), expected)
		// A line break inside a number cannot be repaired.
		actual, err := Load(sitetest.NewFS(map[string]string{"in.swf": wrapLines(clean, width, true, "")}), "in.swf")
		if err != nil && strings.Contains(err.Error(), "mail client") {
			continue
		}
		if len(actual.Jobs) < len(expected.Jobs) && !strings.Contains(fmt.Sprint(actual.Skipped), "mailer") {
			t.Errorf("width %d: jobs are lost, with %v", width, actual.Skipped)
		}
		for _, job := range actual.Jobs {
			if !slices.ContainsFunc(expected.Jobs, func(clean policy.Job) bool { return reflect.DeepEqual(job, clean) }) {
				t.Errorf("width %d: invented job %+v", width, job)
			}
		}
	}
}

func TestLoad_WrappedCSV(t *testing.T) {
	wrappingMessage := regexp.MustCompile(`^in(:\d+: .*a mail client has probably wrapped|: .*a mail client has probably wrapped line \d+)`)
	columnSamples := [][]string{
		{"Job ID", "sweep of the mesh %d"}, {"submit", "14 Mar 2024 08:15:1%d"}, {"Run Time", "540%d"}, {"user", "ana%d"}, {"features", "ib big%d"},
		{"pmem mb", "204%d"}, {"remarks of the owner", "see ticket #%d for more"}, {"walltime", "01:00:0%d"}, {"queue", "batch%d"}, {"exit status", "%d"},
	}
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.Permutation(columnSamples[:rapid.IntRange(3, len(columnSamples)).Draw(t, "columns")]).Draw(t, "order")
		separator := rapid.SampledFrom([]string{",", ", ", ";", "\t"}).Draw(t, "separator")
		quote := rapid.SampledFrom([]string{"", `"`}).Draw(t, "quote")
		var clean string
		for row := range 4 {
			var cells []string
			for _, column := range columns {
				cells = append(cells, quote+strings.ReplaceAll(column[min(row, 1)], "%d", fmt.Sprint(row))+quote)
			}
			clean += strings.Join(cells, separator) + "\n"
		}
		expected := must(loadText(clean))
		text := wrapLines(clean, rapid.IntRange(64, 80).Draw(t, "width"), rapid.Bool().Draw(t, "breaksWords"), "")
		actual, err := loadText(text)
		switch {
		case err != nil && !wrappingMessage.MatchString(err.Error()):
			t.Fatalf("%s: the error does not mention wrapping: %v", text, err)
		case err == nil && !reflect.DeepEqual(actual.Jobs, expected.Jobs) && !slices.ContainsFunc(actual.Notes, wrappingMessage.MatchString):
			t.Fatalf("%s: the jobs differ without a note on wrapping: %+v", text, actual)
		}
	})
}
