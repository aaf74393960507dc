package sbatch

import (
	"regexp"
	"slices"
	"sync"
)

// neutralOptions do not change whether a job is accepted or can start, whatever their value. --hint has a check of its
// own.
var neutralOptions = []string{
	"chdir", "comment", "error", "export", "export-file", "hint", "ignore-pbs", "input", "job-name", "mail-user", "no-requeue",
	"output", "parsable", "quiet", "test-only", "verbose", "wait", "wckey", "wrap",
}

const (
	clockPattern = `([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?`
	datePattern  = `20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`
)

// repeatPattern returns the regular expression for a comma-separated list of what item matches.
func repeatPattern(item string) string { return "(" + item + ")(,(" + item + "))*" }

// neutralValues has the options that do not change a verdict if sbatch accepts their value, each with a regular
// expression for values that every release accepts. --begin and --dependency only delay a job.
var neutralValues = map[string]string{
	"acctg-freq":          repeatPattern(`(task|energy|network|filesystem)=[1-9]\d{0,3}`),
	"begin":               `now(\+\d{1,6}((second|minute|hour|day|week)s?)?)?|today|tomorrow|midnight|noon|teatime|` + clockPattern + `|` + datePattern + `(T` + clockPattern + `)?`,
	"cpu-freq":            `(?i)low|medium|high|highm1|[1-9]\d{5,6}`,
	"dependency":          repeatPattern(`singleton|after(any|ok|notok|corr)?(:[1-9]\d{0,7})+`),
	"get-user-env":        ``,
	"gpu-bind":            `(verbose,)?(closest|none|(single|per_task):[1-9]\d?|map_gpu:` + repeatPattern(`\d\d?`) + `)`,
	"gpu-freq":            `low|medium|high|highm1|[1-9]\d{0,4}`,
	"kill-on-invalid-dep": `(?i)yes|no`,
	"mail-type":           `(?i)none|` + repeatPattern(`all|begin|end|fail|requeue|invalid_depend|stage_out|time_limit(_[589]0)?|array_tasks`),
	"mem-bind":            `(verbose,|quiet,)?(none|local)`,
	"nice":                `\d{0,9}`,
	"no-kill":             `|off`,
	"open-mode":           `append|truncate`,
	"profile":             `(?i)all|none|` + repeatPattern(`energy|task|lustre|network`),
	"propagate":           `|ALL|NONE|` + repeatPattern(`AS|CORE|CPU|DATA|FSIZE|MEMLOCK|NOFILE|NPROC|RSS|STACK`),
	"requeue":             ``,
	"signal":              `(B:)?([1-9]|[12]\d|(SIG)?(HUP|INT|QUIT|ABRT|KILL|ALRM|TERM|USR1|USR2|URG|CONT|STOP|TSTP|XCPU))(@\d{1,4})?`,
	"switches":            `[1-9]\d{0,3}(@(\d{1,2}-)?\d{1,4}(:\d\d){0,2})?`,
	"wait-all-nodes":      `0|1`,
}

// neutralPatterns compiles each of neutralValues at its first use.
var neutralPatterns = func() map[string]func() *regexp.Regexp {
	patterns := map[string]func() *regexp.Regexp{}
	for name, pattern := range neutralValues {
		patterns[name] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")$") })
	}
	return patterns
}()

// isNeutral reports whether the option with the given long name and value is known not to change a verdict.
func isNeutral(name, value string) bool {
	if getPattern := neutralPatterns[name]; getPattern != nil {
		return getPattern().MatchString(value)
	}
	return slices.Contains(neutralOptions, name)
}
