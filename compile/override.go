package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/expand"
	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/native"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Override replaces the value of one setting of a site.
type Override struct {
	Source string   // the file name that findings about it show
	Path   []string // "queue", "long", "max", "walltime"
	Value  string   // in the syntax of the site's files
}

// applyToPolicy merges the override into the top-level items of a policy, which it may modify. It returns findings, and
// items unchanged, if the override has a syntax error or names an undeclared object other than a user, group, account
// or host.
func (o Override) applyToPolicy(items []*lang.Item) ([]*lang.Item, diag.Findings) {
	path := o.Path
	if clusters := listDeclaredNames(items, "cluster"); len(clusters) > 0 && path[0] == "cluster" && (len(path) < 3 || path[1] != clusters[0]) {
		path = slices.Insert(slices.Clone(path), 1, clusters[0]) // there is one cluster, so the path may omit its name
	}
	file := diag.Decode(o.Source, formatAsBlocks(typecheck.ListTopLevelKeys(), path, o.Value))
	parsed, findings := lang.Parse(file)
	if len(findings) > 0 {
		return items, findings
	}
	if len(parsed) != 1 {
		return items, diag.Findings{diag.Errorf(errorlist.RuleUnknownKey, file.FullRange(), "expected one key and its value")}
	}
	// An undeclared name is probably a typo, except for the kinds that need no declaration.
	item := parsed[0]
	kind := item.Key.Text
	if item.Name != nil && !slices.Contains([]string{"user", "group", "account", "host"}, kind) {
		if names := listDeclaredNames(items, kind); !slices.Contains(names, item.Name.Text) {
			finding := diag.Errorf(errorlist.RuleBadName, item.Name.Range, "the policy has no %s %.70q", kind, item.Name.Text)
			finding.Help = formatNameHelp(item.Name.Text, names)
			return items, diag.Findings{finding}
		}
	}
	return expand.Merge(items, parsed), nil
}

// newConstantRewriter returns a rewriter that passes an override of a constant to expander, and changes no item.
func (o Override) newConstantRewriter(expander *expand.Expander) typecheck.Rewriter {
	return func(items []*lang.Item) ([]*lang.Item, diag.Findings) {
		parsed, findings := o.applyToPolicy(nil)
		expander.ConstantOverrides = append(expander.ConstantOverrides, parsed...)
		return items, findings
	}
}

func listDeclaredNames(items []*lang.Item, kind string) []string {
	var names []string
	for _, item := range items {
		if item.Key.Text == kind && item.Name != nil {
			names = append(names, item.Name.Text)
		}
	}
	return names
}

// formatNameHelp returns the help for an unknown name: the closest of names, or else a list of the first 20.
func formatNameHelp(name string, names []string) string {
	return cmp.Or(diag.FormatSuggestion(name, names), "it has "+cmp.Or(strings.Join(names[:min(len(names), 20)], ", "), "none"))
}

// formatAsBlocks writes path and value as nested blocks, such as "queue long { max { walltime = 2h } }". keys are those valid
// at the first element of path, and show which elements are the names of blocks. The type checker reports an invalid path
// later.
func formatAsBlocks(keys []typecheck.Key, path []string, value string) string {
	if len(path) == 1 {
		return path[0] + " = " + value
	}
	heading, rest := path[0], path[1:]
	key := typecheck.FindKey(keys, heading, true)
	switch {
	case key == nil:
		keys = nil
	case key.Scope.IsTorque(): // resources_max.walltime is one key
		keys = nil
		rest = []string{strings.Join(rest, ".")}
	case key.Scope != "" && len(rest) > 2: // a statement, such as RMCFG.base.TYPE
		keys = []typecheck.Key{{Name: rest[0], IsNamed: true}}
	case key.ListKeys != nil:
		keys = key.ListKeys()
	}
	if key != nil && key.IsNamed && len(rest) > 1 {
		name := rest[0]
		if name != "default" {
			name = lang.FormatAtom(name)
		}
		heading += " " + name
		rest = rest[1:]
	}
	return heading + " { " + formatAsBlocks(keys, rest, value) + " }"
}

// applyNativeOverride reads an override as one more line, after all the native files. Each part of that line which the daemon
// would not apply becomes an error in site.Findings. It marks no component as loaded except Maui's. It returns the errors of
// formatNativeLine and native.Read.
func (site *Site) applyNativeOverride(override Override) error {
	fileType, line, err := override.formatNativeLine(site.Cluster)
	if err != nil {
		return err
	}
	var log policy.StatementLog
	file := diag.Decode(override.Source, line+"\n")
	loadedBefore := site.Cluster.LoadedComponents
	if err := native.Read(site.Cluster, &log, []source.Input{{Type: fileType, File: file}}); err != nil {
		return err
	}
	site.Cluster.LoadedComponents = loadedBefore | site.Cluster.LoadedComponents&policy.MauiComponent
	for _, result := range log {
		if result.Range.File == file && result.Status != policy.Applied {
			result.Severity = diag.Error
			result.Rule = cmp.Or(result.Rule, errorlist.RuleWrongType)
			result.Message = cmp.Or(result.Message, "this part of the setting is "+string(result.Status))
			site.Findings = append(site.Findings, result.Finding)
		}
	}
	return nil
}

// formatNativeLine returns the override as a qmgr command or a line of maui.cfg, with the type of that file. It accepts the
// path of a raw setting in a policy, with or without its torque or maui element. It fails for a queue or node that cluster
// lacks, and for a path that names a key of the policy language.
func (o Override) formatNativeLine(cluster *policy.Cluster) (source.FileType, string, error) {
	head, rest := o.Path[0], o.Path[1:]
	switch {
	case (head == "server" || head == "torque") && len(rest) > 0:
		return source.Qmgr, fmt.Sprintf("set server %s = %s", strings.Join(rest, "."), o.Value), nil
	case (head == "queue" || head == "node") && len(rest) > 1:
		names := cluster.Queues.Names()
		if head == "node" {
			names = cluster.Nodes.Names()
		}
		if !slices.Contains(names, rest[0]) {
			return source.Unknown, "", fmt.Errorf("the site has no %s %q: %s", head, rest[0], formatNameHelp(rest[0], names))
		}
		attribute := strings.TrimPrefix(strings.Join(rest[1:], "."), "torque.")
		return source.Qmgr, fmt.Sprintf("set %s %s %s = %s", head, rest[0], attribute, o.Value), nil
	case head == "maui" && len(rest) > 0:
		head, rest = rest[0], rest[1:]
	case len(rest) > 0 && head == strings.ToLower(head):
		return source.Unknown, "", errors.New("the site is native files, so name a native setting, such as RESERVATIONDEPTH, " +
			"USERCFG[DEFAULT].MAXJOB, queue.NAME.resources_max.walltime or server.default_queue")
	}
	if len(rest) > 1 && !strings.HasSuffix(head, "]") {
		head += "[" + rest[0] + "]"
		rest = rest[1:]
	}
	value := strings.Trim(o.Value, `"`) // the quotes keep a comma within one value
	if len(rest) == 0 {
		return source.Maui, head + " " + value, nil
	}
	return source.Maui, head + " " + strings.Join(rest, ".") + "=" + value, nil
}
