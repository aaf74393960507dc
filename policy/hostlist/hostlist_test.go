package hostlist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestExpand_ListsAndErrors(t *testing.T) {
	for list, expected := range map[string]string{
		"gpu[08-10,12], login": "gpu08 gpu09 gpu10 gpu12 login",
		"r[1-2]n[9-10].ib":     "r1n9.ib r1n10.ib r2n9.ib r2n10.ib",
		"n[3-1]":               "the range 3-1 is in descending order",
		"n[1-2":                `the brackets of "n[1-2" do not match`,
		"n[a-b]":               `"a-b" is not a number or a range such as 01-16`,
		"a[1-1000]b[1-1000]":   ErrTooManyHosts.Error(),
		"n[1-99999999999]":     ErrTooManyHosts.Error(),
		" ":                    "the host list is empty",
	} {
		hosts, err := Expand(list)
		actual := strings.Join(hosts, " ")
		if err != nil {
			actual = err.Error()
		}
		if actual != expected || Count(list) != len(hosts) {
			t.Errorf("%q: %s (count %d), expected %s", list, actual, Count(list), expected)
		}
	}
}

func TestCompress_ExpandsBack(t *testing.T) {
	if actual := Compress(strings.Fields("n8 n9 n10 n12 gpu01 gpu02 head")); actual != "n[8-10,12],gpu[01-02],head" {
		t.Error(actual)
	}
	rapid.Check(t, func(t *rapid.T) {
		hosts := rapid.SliceOfN(rapid.StringMatching(`[ab]0?[0189]{0,2}(-ib)?`), 1, 20).Draw(t, "hosts")
		if actual, err := Expand(Compress(hosts)); err != nil || !slices.Equal(actual, hosts) {
			t.Fatalf("%s expands to %q, %v", Compress(hosts), actual, err)
		}
	})
}

func TestFormatRegexp_CharacterClasses(t *testing.T) {
	for hosts, expected := range map[string]string{
		"n1 n2":       "^n[12]$",
		"n1 n2 n3":    "^n[1-3]$",
		"n1 n2 n3 n5": "^n[1235]$",
		"N1 n10 a.b":  "^(a[.]b|n1(0)?)$",
	} {
		if actual := FormatRegexp(strings.Fields(hosts)); actual != expected {
			t.Errorf("%s: %s, expected %s", hosts, actual, expected)
		}
	}
}

func TestFormatRegexp_MatchesExactlyItsHosts(t *testing.T) {
	names := rapid.SliceOfN(rapid.StringMatching(`n[.a]?[0-4]{0,2}`), 1, 40)
	rapid.Check(t, func(t *rapid.T) {
		hosts := names.Draw(t, "hosts")
		expression := regexp.MustCompile(FormatRegexp(hosts))
		for _, host := range append(names.Draw(t, "others"), hosts...) {
			if expression.MatchString(host) != slices.Contains(hosts, host) {
				t.Fatalf("%s against %s", expression, host)
			}
		}
	})
}

func TestMatch_EqualsLinearScan(t *testing.T) {
	tokens := rapid.SampledFrom([]string{"n", "N", "1", "0", "^", "$", ".", "*", "+", "?", "|", "[0-1]", "[^1]", "[A-N]", "(1|n0)", "(0|)", "{2}"})
	rapid.Check(t, func(t *rapid.T) {
		hosts := rapid.SliceOfN(rapid.StringMatching(`[nNa][n01.]{0,3}`), 1, 30).Draw(t, "hosts")
		matcher := NewMatcher(hosts)
		for range 20 {
			entry := strings.Join(rapid.SliceOfN(tokens, 1, 5).Draw(t, "entry"), "")
			expression, err := CompileRegexp(entry)
			for i, host := range hosts {
				expected := err == nil && expression.MatchString(host)
				if matcher.Match(entry).Test(uint(i)) != expected {
					t.Fatalf("%s on %s: expected %v", entry, host, expected)
				}
			}
		}
	})
}

func BenchmarkMatcher(b *testing.B) {
	var hosts, entries []string
	for i := range 5120 {
		hosts = append(hosts, fmt.Sprintf("node%04d", i))
	}
	for i := range 100 {
		entries = append(entries, fmt.Sprintf("^node%02d(%d[0-9]|9[0-4])$", i/2, i%2))
	}
	b.Run("indexed", func(b *testing.B) {
		for b.Loop() {
			matcher := NewMatcher(hosts)
			for _, entry := range entries {
				matcher.Match(entry)
			}
		}
	})
	b.Run("linear", func(b *testing.B) {
		for b.Loop() {
			for _, entry := range entries {
				expression, _ := CompileRegexp(entry)
				for _, host := range hosts {
					expression.MatchString(host)
				}
			}
		}
	})
}
