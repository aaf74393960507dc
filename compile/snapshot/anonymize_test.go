package snapshot_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/snapshot/anonymize"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// The anonymized bundle must equal the original except for its names, each of which has its own pseudonym.
func TestAnonymize_MapsNamesOneToOne(t *testing.T) {
	anonymized, err := anonymize.Anonymize(snapshot.LoadTestFiles(t, snapshot.ReadRecording(t)), nil)
	if err != nil {
		t.Fatal(err)
	}
	bundle := snapshot.LoadTestFiles(t, anonymized.Files())
	listWords := func(text string) []string { return regexp.MustCompile(`\w+(-\w+)*`).FindAllString(text, -1) }
	before, after := listWords(snapshot.ExpectedRecording), listWords(snapshot.DescribeBundle(bundle))
	if len(before) != len(after) {
		t.Fatalf("actual\n%s\nexpected, except for names,\n%s", snapshot.DescribeBundle(bundle), snapshot.ExpectedRecording)
	}
	pseudonyms, originals := map[string]string{}, map[string]string{}
	for i, word := range before {
		if other, found := pseudonyms[word]; found && other != after[i] || originals[after[i]] != "" && originals[after[i]] != word {
			t.Errorf("%q became %q, which is not one for one", word, after[i])
		}
		if word != after[i] && !strings.HasPrefix(word, "zq") && !slices.Contains([]string{"max", "4711", "org", "so"}, word) {
			t.Errorf("%q became %q", word, after[i])
		}
		pseudonyms[word], originals[after[i]] = after[i], word
	}
	site := maui.New(bundle.Site.Cluster)
	if actual := site.ListNodeNames(site.Reservations[0].Nodes); !slices.Equal(actual, bundle.Site.Cluster.Nodes.Names()[1:]) {
		t.Errorf("the reservation holds %v", actual)
	}
	if bundle.Site.Cluster.Maui.FindSection(schema.GroupCfg, pseudonyms["zqphys"]) == nil || bundle.Site.Cluster.Maui.FindSection(schema.AccountCfg, pseudonyms["4711"]) == nil {
		t.Error("maui.cfg has other names than the jobs")
	}
}
