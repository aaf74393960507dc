// Package anonymize copies a snapshot bundle for publication. It works from lists of what may stay: the
// daemons' own words, and the values of settings whose type is a number or an enumeration. Every other word
// gets a pseudonym, which is the same in all files, and free text is removed.
package anonymize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Anonymize returns an anonymized copy of bundle, without its site rules and sbatch scripts.
//
// A policy and serverdb cannot be rewritten. They are replaced by nativeFiles, the files that build would
// write for the bundle's cluster.
func Anonymize(bundle *snapshot.Bundle, nativeFiles []*diag.File) (*snapshot.Bundle, error) {
	a := newAnonymizer(bundle)
	var files snapshot.FileSet
	for _, input := range substituteNativeFiles(bundle.Inputs(), nativeFiles) {
		text := input.File.Text
		switch input.Type {
		case source.Maui:
			files.AddMauiConfig(input, func(text string) string { return mapLines(text, a.rewriteParameterLine) })
		case source.Showconfig, source.MOM:
			files.Add(input.Type, mapLines(text, a.rewriteParameterLine))
		case source.Qmgr:
			files.Add(input.Type, mapLines(text, a.rewriteQmgrLine))
		case source.Nodes:
			files.Add(input.Type, mapLines(text, a.rewriteNodesLine))
		case source.NodeListing, source.NodeXML:
			files.Add(source.NodeListing, a.rewriteListing(input.File))
		case source.QueueListing:
			files.Add(input.Type, a.rewriteListing(input.File))
		case source.JobListing, source.JobXML:
			files.Add(source.JobListing, a.rewriteJobs(input.File, bundle.Snapshot))
		case source.Script, source.SlurmScript, source.Rules, source.CollectionMetadata: // scripts and metadata are regenerated below
		default:
			files.Add(input.Type, mapLines(text, func(line string) string { return a.rewriteReportLine(input.Type, line) }))
		}
	}
	for _, request := range bundle.Site.Scripts {
		files.Add(source.Script, a.rewriteScript(request))
	}
	metadata := bundle.GetMetadata()
	for i, failure := range metadata.Failures {
		metadata.Failures[i] = a.replaceText(failure)
	}
	files.Add(source.CollectionMetadata, metadata.String())
	return files.Read()
}

// substituteNativeFiles returns inputs with a policy or serverdb, and the inputs that it overrides, replaced by
// those nativeFiles that have one of the replaced types. The other nativeFiles are omitted. It filters inputs in
// place, so the caller must not use that slice again.
func substituteNativeFiles(inputs []source.Input, nativeFiles []*diag.File) []source.Input {
	hasType := func(fileType source.FileType) bool {
		return slices.ContainsFunc(inputs, func(input source.Input) bool { return input.Type == fileType })
	}
	var replacedTypes []source.FileType
	if hasType(source.Policy) {
		replacedTypes = []source.FileType{source.Policy, source.ServerDB, source.Nodes, source.Qmgr, source.QueueListing, source.Maui}
	} else if hasType(source.ServerDB) {
		replacedTypes = []source.FileType{source.ServerDB, source.Qmgr}
	}
	var result []source.Input
	for _, file := range nativeFiles {
		if fileType := source.DetectType(file); slices.Contains(replacedTypes, fileType) {
			result = append(result, source.Input{File: file, Type: fileType})
		}
	}
	return append(result, slices.DeleteFunc(inputs, func(input source.Input) bool { return slices.Contains(replacedTypes, input.Type) })...)
}

// anonymizer rewrites the files of one bundle.
type anonymizer struct {
	*pseudonymTable
	config  *maui.Config
	entries map[string][]*schema.Setting // the Torque and Maui settings of all scopes, by lower-case name
}

// newAnonymizer returns an anonymizer in which the names of bundle's models already have their pseudonyms.
func newAnonymizer(bundle *snapshot.Bundle) *anonymizer {
	cluster := bundle.Site.Cluster
	a := &anonymizer{
		pseudonymTable: newPseudonymTable(cluster.Nodes.Len() + bundle.Snapshot.MauiNodes.Len()),
		config:         maui.New(cluster),
		entries:        map[string][]*schema.Setting{},
	}
	for _, scope := range schema.Scopes {
		for _, entry := range schema.ListSettings(scope) {
			key := strings.ToLower(entry.Name)
			a.entries[key] = append(a.entries[key], &entry)
		}
	}
	a.registerNames(cluster, bundle.Snapshot)
	return a
}

// registerNames gives the names in the models pseudonyms that show their type, such as user01 and host01.
func (a *anonymizer) registerNames(cluster *policy.Cluster, state *policy.Snapshot) {
	register := func(prefix string, names ...string) {
		for _, name := range names {
			a.replaceNames(prefix, name)
		}
	}
	registerJob := func(job *policy.Job, slots []policy.Slots) {
		register("user", job.User)
		register("group", job.Group)
		register("account", job.Account)
		register("queue", job.Queue)
		register("qos", job.QOS)
		for _, chunk := range job.Nodes {
			register("feature", chunk.Features...)
		}
		for _, slot := range slots {
			register("host", slot.Host)
		}
	}
	register("host", slices.Concat(cluster.Nodes.Names(), state.MauiNodes.Names())...)
	register("queue", cluster.Queues.Names()...)
	for _, job := range state.Jobs.All() {
		registerJob(&job.Job, job.Slots)
		register("host", strings.TrimPrefix(job.FullID, job.ID+"."))
	}
	for _, job := range state.MauiJobs.All() {
		registerJob(&job.Job, job.Slots)
	}
	prefixByScope := map[schema.Scope]string{schema.UserCfg: "user", schema.GroupCfg: "group", schema.AccountCfg: "account", schema.QOSCfg: "qos", schema.SRCfg: "reservation"}
	for _, section := range cluster.Maui.Sections.All() {
		if prefix := prefixByScope[section.Scope]; prefix != "" {
			register(prefix, section.Name)
		}
	}
	for _, node := range cluster.Nodes.All() {
		register("feature", node.Features()...)
	}
	for _, node := range state.MauiNodes.All() {
		register("feature", node.Features...)
		for _, class := range node.Classes {
			register("queue", class.Queue)
		}
	}
	for _, reservation := range state.Reservations {
		if !reservation.IsJobReservation {
			name, _, _ := strings.Cut(reservation.Name, ".") // Maui appends sequence numbers
			register("reservation", name)
		}
	}
}

// mapLines applies rewrite to each line of text, without its line ending.
func mapLines(text string, rewrite func(line string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		out.WriteString(rewrite(content))
		out.WriteString(line[len(content):])
	}
	return out.String()
}

// rewriteScript returns a job script for request, with only the options that affect scheduling, and with pseudonyms in their
// values. Of the commands it keeps only those that mention qsub, since a server may reject submissions from a job; each of
// their words becomes "x", except qsub, ssh and a few of the shell's.
func (a *anonymizer) rewriteScript(request *policy.Request) string {
	args := request.Args()
	for i := 1; i < len(args); i++ {
		switch args[i-1] {
		case "-l", "-W":
			args[i] = a.rewriteAssignments(args[i])
		case "-L":
			args[i] = a.rewriteTaskRequest(request, args[i])
		case "-t", "-a", "-r", "-i":
			args[i] = a.replaceText(args[i])
		default:
			if len(args[i]) != len("-l") || args[i][0] != '-' {
				args[i] = a.replaceNames("name", args[i])
			}
		}
	}
	var script strings.Builder
	fmt.Fprintf(&script, "#!/bin/sh\n#PBS %s\n", strings.Join(args, " "))
	if !request.Range.IsValid() {
		return script.String()
	}
	shellWords := strings.Fields("qsub ssh if then else do exec time nohup xargs")
	for line := range request.Range.File.Lines() {
		if command, _, _ := strings.Cut(line.Text(), "#"); strings.Contains(command, "qsub") {
			fmt.Fprintln(&script, mapWords(command, func(_, word string) string {
				if slices.Contains(shellWords, word) {
					return word
				}
				return "x"
			}))
		}
	}
	return script.String()
}

// getTaskValuePattern matches the count, size or placement at the start of a value in -L. qsub reads "a" as "all".
var getTaskValuePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(a(ll)?|(node|socket|numanode|core|thread)(=\d+)?|[\d.]+(?i:[kmgtpe]b?)?)`)
})

// rewriteTaskRequest rewrites text, the value of one -L option of request. It keeps the keywords and amounts, without any
// trailing text that qsub ignores, and gives pseudonyms to the values of gres, feature, opsys and reqattr. If text is invalid,
// and so not in request.Tasks, it treats every word as a name.
func (a *anonymizer) rewriteTaskRequest(request *policy.Request, text string) string {
	if !slices.ContainsFunc(request.Tasks, func(task policy.TaskRequest) bool { return task.Text == text }) {
		return a.replaceNames("name", text)
	}
	fields := strings.Split(text, ":")
	for i, field := range fields {
		key, value, hasValue := strings.Cut(field, "=")
		switch {
		case !hasValue: // the parser accepts only keywords
		case slices.Contains([]string{"gres", "feature", "opsys", "reqattr"}, key):
			fields[i] = key + "=" + a.replaceNames("name", value)
		default:
			fields[i] = key + "=" + getTaskValuePattern().FindString(value)
		}
	}
	return strings.Join(fields, ":")
}
