package job

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// valueSyntax is the syntax that qsub or pbs_server requires of an option's value.
type valueSyntax struct {
	getPattern  func() *regexp.Regexp // compiles it at the first call
	description string
	// hasDistinctHosts is true for a list of NAME[@HOST] in which each HOST, or its absence, may occur once.
	hasDistinctHosts bool
}

// getSyntaxByOption returns the syntax of each option that is validated. The key of an attribute is "-W NAME".
var getSyntaxByOption = sync.OnceValue(func() map[string]valueSyntax {
	const (
		nameCharacter = `[!-"$-+\--?A-~]` // printable ASCII but # , @
		optionalHost  = `(@` + nameCharacter + `+)?`
		fileName      = `[!-+\--9;-?A-~]+` // printable ASCII but , : @
		month         = `(0[1-9]|1[0-2])`
		day           = `(0[1-9]|[12]\d|3[01])`
		checkpoint    = `(n|c|s|u|none|shutdown|periodic|enabled|interval|depth|dir) *(=[^,]*)?`
	)
	newSyntax := func(pattern, description string) valueSyntax {
		getPattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) })
		return valueSyntax{getPattern: getPattern, description: description}
	}
	newListSyntax := func(item, description string) valueSyntax {
		return newSyntax(`\s*`+item+`\s*(,\s*`+item+`\s*)*`, description)
	}
	newPerHostSyntax := func(name, description string) valueSyntax {
		syntax := newListSyntax(name+optionalHost, description+"; in a list, each with a different @HOST")
		syntax.hasDistinctHosts = true
		return syntax
	}
	// qsub reads the text before a colon as a host name, unless the path starts with a character that no host name has.
	outputPath := newSyntax(`[!-9;-~]+|\s*[\w.-]*:[!-~]*|[!-,/;-@\[-^`+"`"+`{-~][!-~]*`,
		"[HOST:]PATH in ASCII, with no blanks, and no other colon in a relative path")
	stagedFiles := newListSyntax(fileName+`@`+fileName+`:`+fileName, "a list of LOCAL_FILE@HOST:REMOTE_FILE")
	return map[string]valueSyntax{
		"-a": newSyntax(`(((\d\d){0,2}`+month+`)?`+day+`)?([01]\d|2[0-3])[0-5]\d(\.[0-5]\d)?`, "a time of the form [[[[CC]YY]MM]DD]hhmm[.SS]"),
		"-c": newSyntax(`\s*`+checkpoint+`(,`+checkpoint+`)*`, "a list of none, enabled, shutdown, periodic, interval=, depth= and dir="),
		"-d": newSyntax(`[^$~].*`, "an existing directory, and qsub expands neither $VARIABLE nor ~"),
		"-e": outputPath,
		"-j": newSyntax(`oe|eo|n`, "oe, eo or n"),
		"-k": newSyntax(`o|e|oe|eo|n`, "o, e, oe or n"),
		"-m": newSyntax(`\s*(n|[abefp]+)`, "n, or some of the letters a, b and e"), // f and p depend on the release
		"-M": newListSyntax(nameCharacter+`+`+optionalHost, "USER[@HOST] addresses, joined by commas"),
		"-N": newSyntax(`[!-~]{0,256}`, "up to 256 ASCII characters, with no blanks"),
		"-o": outputPath,
		"-p": newSyntax(`\s*([-+]?0*(\d{1,3}|10[01]\d|102[0-3])|-0*1024)`, "a number from -1024 to 1023"),
		"-P": newSyntax(`.+`, "a user name"),
		"-q": newSyntax(`\s*[!-"$-?A-~]*(@[!-"$-?A-~]+)?`, "QUEUE[@SERVER]"),
		"-r": newSyntax(`[yn]`, "y or n"),
		"-S": newPerHostSyntax(`/`+nameCharacter+`*`, "the absolute path of a shell, with no arguments"),
		"-u": newPerHostSyntax(nameCharacter+`+`, "one user name"),
		"-v": newSyntax(`|[^=,][^,]*(,[^,]+)*,?`, "a list of NAME[=VALUE] with no empty item"),

		"-W fault_tolerant": newSyntax(`[TtYyFfNn].*`, "true or false"),
		"-W group_list":     newPerHostSyntax(nameCharacter+`+`, "one group name"),
		"-W interactive":    newSyntax(`true`, "only true"),
		"-W job_radix":      newSyntax(`0{0,3}[2-9]|0{0,2}[1-9]\d|0?[1-9]\d\d|[1-9]\d{3}`, "a number from 2 to 9999"),
		"-W stagein":        stagedFiles,
		"-W stageout":       stagedFiles,
		"-W umask":          newSyntax(`0.{0,3}|\d{1,3}`, "a mask of up to three digits, such as 022"),
	}
})

// checkSyntax returns an error if qsub or pbs_server rejects value for option.
func checkSyntax(option, value string) error {
	syntax, isValidated := getSyntaxByOption()[option]
	if !isValidated || syntax.getPattern().MatchString(value) && (!syntax.hasDistinctHosts || !hasDuplicateHost(value)) {
		return nil
	}
	return fmt.Errorf("%s takes %s, not %q", option, syntax.description, value)
}

// hasDuplicateHost reports whether two items of a list of NAME[@HOST] have the same HOST, or both have none.
func hasDuplicateHost(list string) bool {
	isListed := map[string]bool{}
	for item := range strings.SplitSeq(list, ",") {
		_, host, _ := strings.Cut(strings.TrimSpace(item), "@")
		if isListed[host] {
			return true
		}
		isListed[host] = true
	}
	return false
}
