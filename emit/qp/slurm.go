package qp

import (
	"cmp"
	"strconv"

	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// formatSlurmValue returns the terms of a value in a slurm block. A time, a size or a boolean has the language's
// syntax, unless it is text in Slurm's.
func formatSlurmValue(scope schema.Scope, s policy.Setting) (terms []string, isList bool) {
	entry := cmp.Or(schema.Lookup(scope, s.Name), &schema.Setting{})
	text := lang.Quote(s.Value.String())
	switch value := s.Value.(type) {
	case policy.List:
		for _, item := range value {
			terms = append(terms, lang.FormatAtom(item))
		}
		return terms, true
	case policy.Bool:
		text = strconv.FormatBool(bool(value))
	case policy.Duration:
		text = formatSlurmAmount(entry, int64(value), value.FormatPolicySyntax())
	case policy.Int:
		if size, isSize := directmap.ToSize(int64(value)); entry.Type != schema.Megabytes {
			text = formatSlurmAmount(entry, int64(value), value.String())
		} else if isSize {
			text = size.FormatPolicySyntax()
		} else {
			text = formatSlurmAmount(entry, int64(value), text)
		}
	case policy.Text:
		if entry.Type == schema.Enum || scope.IsSlurmDatabase() || entry.Type == "string" {
			text = lang.FormatAtom(string(value))
		}
	}
	return []string{text}, false
}

// formatSlurmAmount returns text, or the word of Slurm if amount is unlimited.
func formatSlurmAmount(entry *schema.Setting, amount int64, text string) string {
	switch {
	case amount != setting.Unlimited:
		return text
	case entry.Name == setting.Slurm.SuspendTime.Name: // it does not take UNLIMITED
		return `"INFINITE"`
	}
	return `"UNLIMITED"`
}
