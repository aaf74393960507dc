// Package sbatch parses the syntax of sbatch's arguments and of the #SBATCH directives of a job script.
package sbatch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

// optionTable lists the options of sbatch in any supported release as NAME, NAME= (needs a value) or NAME?
// (takes one only after "="), and then /LETTER if it has a short form.
const optionTable = `account=/A acctg-freq= array=/a autocomplete= batch= bb= bbf= begin=/b chdir=/D cluster= cluster-constraint=
clusters=/M comment= consolidate-segments constraint=/C container= container-id= context= contiguous core-spec=/S
cores-per-socket= cpu-freq= cpus-per-gpu= cpus-per-task=/c deadline= delay-boot= dependency=/d distribution=/m error=/e
exclude=/x exclusive? export= export-file= external extra= extra-node-info=/B get-user-env? gid= gpu-bind= gpu-freq= gpus=/G
gpus-per-node= gpus-per-socket= gpus-per-task= gres= gres-flags= help/h hint= hold/H ignore-pbs input=/i job-name=/J
kill-on-invalid-dep= kv= layout= licenses=/L mail-type= mail-user= max-pids= mcs-label= mem= mem-bind= mem-per-cpu=
mem-per-gpu= mem-update= mincpus= network= nice? no-kill?/k no-requeue nodefile=/F nodelist=/w nodes=/N ntasks=/n
ntasks-per-core= ntasks-per-gpu= ntasks-per-node= ntasks-per-socket= ntasks-per-tres= oom-kill-step? open-mode= output=/o
overcommit/O oversubscribe/s parsable partition=/p power= prefer= priority= profile= propagate? qos=/q quiet/Q reboot
relay-io= requeue? reservation= resources= resv-ports? runtime= segment= signal= sockets-per-node= spread-job
spread-segments stepmgr switches= tasks-per-node= test-only thread-spec= threads-per-core= time=/t time-min= tmp=
tres-bind= tres-per-task= uid= usage use-min-nodes user= verbose/v version/V wait/W wait-all-nodes= wckey= wrap=`

// definition is one option of optionTable; letter is its short form, or "".
type definition struct {
	name, letter            string
	needsValue, allowsValue bool
}

// listDefinitions parses optionTable.
func listDefinitions() (definitions []definition) {
	for entry := range strings.FieldsSeq(optionTable) {
		spelling, letter, _ := strings.Cut(entry, "/")
		name := strings.TrimRight(spelling, "=?")
		definitions = append(definitions, definition{name: name, letter: letter, needsValue: strings.HasSuffix(spelling, "="), allowsValue: name != spelling})
	}
	return definitions
}

// Option is one option and its value.
type Option struct {
	Name  string    // the full long name, without dashes; as written if Err is an UnknownOptionError
	Value qsub.Word // empty if it has none
	Range diag.Range
	Err   error // why sbatch rejects the option, or nil
}

// UnknownOptionError reports a long option that sbatch does not have. A SPANK plugin can add one.
type UnknownOptionError struct {
	Name         string
	ClosestMatch string // the option that Name misspells, or ""
}

func (e *UnknownOptionError) Error() string { return fmt.Sprintf("sbatch has no option --%s", e.Name) }

// ParseOptions separates words into options and operands. As in sbatch, the first operand ends the options,
// and a long option may be abbreviated.
func ParseOptions(words []qsub.Word) (options []Option, operands []qsub.Word) {
	p := optionParser{definitions: listDefinitions(), words: words}
	for len(p.words) > 0 && len(p.words[0].Text) > 1 && p.words[0].Text[0] == '-' {
		word := p.words[0]
		p.words = p.words[1:]
		if word.Text == "--" {
			break
		}
		if strings.HasPrefix(word.Text, "--") {
			p.parseLongOption(word)
		} else {
			p.parseShortOptions(word)
		}
	}
	return p.options, p.words
}

type optionParser struct {
	definitions []definition
	words       []qsub.Word // those not yet read
	options     []Option
}

// parseLongOption appends the option that word names or abbreviates, with Err set if sbatch rejects it. It consumes
// the next word if that is the value.
func (p *optionParser) parseLongOption(word qsub.Word) {
	name, _, hasValue := strings.Cut(word.Text[2:], "=")
	var matches, allNames []string
	var match definition
	for _, candidate := range p.definitions {
		allNames = append(allNames, candidate.name)
		if strings.HasPrefix(candidate.name, name) && match.name != name {
			match, matches = candidate, append(matches, "--"+candidate.name)
		}
	}
	option := Option{Name: match.name, Range: word.Range}
	switch {
	case matches == nil:
		option.Name, option.Err = name, &UnknownOptionError{Name: name, ClosestMatch: diag.FindClosestMatch(name, allNames)}
	case len(matches) > 1 && match.name != name:
		option.Err = fmt.Errorf("--%s is ambiguous: it abbreviates %s", name, diag.TruncateList(strings.Join(matches, ","), 80))
	case hasValue && !match.allowsValue:
		option.Err = fmt.Errorf("--%s takes no value", match.name)
	case hasValue:
		option.Value = word.From(len("--=") + len(name))
	case match.needsValue:
		p.takeValue(&option)
	}
	p.options = append(p.options, option)
}

// parseShortOptions appends the options of a word such as -N2 or -Hv, up to the first unknown letter. It consumes
// the next word if that is a value.
func (p *optionParser) parseShortOptions(word qsub.Word) {
	for offset := 1; offset < len(word.Text); offset++ {
		letter := word.Text[offset : offset+1]
		index := slices.IndexFunc(p.definitions, func(candidate definition) bool { return candidate.letter == letter })
		if index < 0 {
			p.options = append(p.options, Option{Range: word.Range, Err: fmt.Errorf("sbatch has no option -%.1s", word.Text[offset:])})
			return
		}
		option := Option{Name: p.definitions[index].name, Range: word.Range}
		if p.definitions[index].allowsValue {
			option.Value = word.From(offset + 1)
			offset = len(word.Text)
		}
		if p.definitions[index].needsValue && option.Value.Text == "" {
			p.takeValue(&option)
		}
		p.options = append(p.options, option)
	}
}

// takeValue consumes the next word as the value of option, or sets its Err if there is none.
func (p *optionParser) takeValue(option *Option) {
	if len(p.words) == 0 {
		option.Err = fmt.Errorf("--%s needs a value", option.Name)
		return
	}
	option.Value, option.Range, p.words = p.words[0], option.Range.Through(p.words[0].Range), p.words[1:]
}
