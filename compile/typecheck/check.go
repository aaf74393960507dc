// Package typecheck converts the syntax tree of a policy to a policy.Intent, and back. Its key tables
// define the language: checking, unparsing, lifting and editor completion all read them.
package typecheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/consistency"
	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// checker holds the state of type checking one policy.
type checker struct {
	*valuetype.Context
	intent *policy.Intent

	mayExtend      map[*lang.Item]bool // top-level declarations, except raw blocks
	isTemplateUsed map[*lang.Item]bool
	hasErrors      map[diag.Range]bool // by the range of a declaration's heading
	classByHost    map[string]*policy.NodeClass
	rawSections    map[string]*policy.RawSection // by "SCOPE name"

	credentialBuffers credentialBuffers
}

func newChecker() *checker {
	c := &checker{
		intent:            &policy.Intent{},
		Context:           &valuetype.Context{Declarations: map[string]*policy.OrderedMap[lang.Item]{}},
		mayExtend:         map[*lang.Item]bool{},
		isTemplateUsed:    map[*lang.Item]bool{},
		credentialBuffers: credentialBuffers{},
		hasErrors:         map[diag.Range]bool{},
		classByHost:       map[string]*policy.NodeClass{},
		rawSections:       map[string]*policy.RawSection{},
	}
	for _, key := range ListTopLevelKeys() {
		c.Declarations[key.Name] = &policy.OrderedMap[lang.Item]{}
	}
	return c
}

func (c *checker) newConsistencyChecker() *consistency.Checker {
	return &consistency.Checker{List: &c.List, Intent: c.intent, HasErrors: c.hasErrors, ClassByHost: c.classByHost}
}

// Rewriter transforms the top-level items of a policy between parsing and type checking.
type Rewriter func(items []*lang.Item) ([]*lang.Item, diag.Findings)

// Check parses the files of one policy, applies rewriters in order, type-checks the result, and reports every error that it can
// find. It stops after a rewriter that has findings. The intent is never nil, but may be lowered only if there is no error.
func Check(files []*diag.File, rewriters ...Rewriter) (*policy.Intent, diag.Findings) {
	c := newChecker()
	var items []*lang.Item
	for _, file := range files {
		fileItems, findings := lang.Parse(file)
		items = append(items, fileItems...)
		c.Findings = append(c.Findings, findings...)
	}
	for _, rewrite := range rewriters {
		var findings diag.Findings
		items, findings = rewrite(items)
		c.Findings = append(c.Findings, findings...)
		if len(findings) > 0 { // declarations may be missing, so that type errors would be spurious
			c.Findings.Sort()
			return c.intent, c.Findings
		}
	}
	items = c.declareNames(items)
	if c.Declarations["cluster"].Len() == 0 && len(c.Findings) == 0 && len(files) > 0 {
		c.ReportError(errorlist.RuleMissingKey, files[0].FullRange().Slice(0, 0), "add cluster NAME { server = HOST }", "the policy has no cluster block")
	}
	c.readNamingOptions()
	c.checkTemplateChains()
	c.defineObjects(items)
	if !c.IsAborted {
		c.checkUnusedTemplates()
		c.newConsistencyChecker().CheckIntent()
	}
	c.Findings.Sort()
	return c.intent, c.Findings
}

// declareNames records each declaration, so that references do not depend on order. It returns the items that are well
// formed and not duplicates, and reports the others.
func (c *checker) declareNames(items []*lang.Item) []*lang.Item {
	keys := ListTopLevelKeys()
	definitions := map[string]diag.Range{}
	var valid []*lang.Item
	for _, item := range items {
		key := findKeyByName(keys, item.Key.Text)
		c.mayExtend[item] = key != nil && key.Scope == ""
		switch {
		case hasInvalidValue(item):
		case key == nil:
			c.reportUnknownKey("policy", keys, item)
		case !c.checkItemForm(key, item):
		case key.Scope != "": // raw blocks may repeat
			valid = append(valid, item)
		case c.AddUniqueName(definitions, formatUniqueName(item), item.Range):
			c.Declarations[key.Name].Put(GetDeclaredName(item), item)
			valid = append(valid, item)
		}
	}
	return valid
}

// formatUniqueName returns a label that no two declarations may share. Queues and routes share a
// namespace, and a policy has one cluster.
func formatUniqueName(item *lang.Item) string {
	switch kind := item.Key.Text; kind {
	case "cluster":
		return kind
	case "route":
		return strings.TrimSpace("queue " + GetDeclaredName(item))
	default:
		return strings.TrimSpace(kind + " " + GetDeclaredName(item))
	}
}

// readNamingOptions sets c.IsSlurmOnly and the exempt names from the targets and odd_names of the cluster and its
// templates. It runs before the other keys are read, because they determine which names are valid.
func (c *checker) readNamingOptions() {
	var options policy.Intent
	for _, name := range []string{"targets", "odd_names"} {
		for _, cluster := range c.Declarations["cluster"].All() {
			for _, layer := range slices.Backward(c.resolveTemplateChain(cluster)) {
				items := slices.DeleteFunc(slices.Clone(layer.Items), func(item *lang.Item) bool { return item.Key.Text != name })
				c.readItems("cluster", bindClusterKeys(&options.Site), items)
			}
		}
		c.IsSlurmOnly = !options.HasTarget(policy.TorqueTarget)
	}
}

// defineObjects adds the declarations to the intent in source order. The mom block comes first and host blocks last,
// because a node class starts from the former, and a host block from its class. It aborts the check if there are too
// many nodes.
func (c *checker) defineObjects(items []*lang.Item) {
	kinds := listDeclarationKinds()
	nodeCount := 0
	isMOM := func(item *lang.Item) bool { return item.Key.Text == "mom" }
	if i := slices.IndexFunc(items, isMOM); i > 0 {
		items = slices.Concat(items[i:i+1], items[:i], items[i+1:])
	}
	for _, item := range items {
		index := slices.IndexFunc(kinds, func(kind declarationKind) bool { return kind.name == item.Key.Text })
		switch {
		case item.Key.Text == "host", item.Key.Text == "template":
		case index >= 0:
			c.defineObject(kinds[index], item)
		default:
			c.readItems("policy", bindSiteRawKeys(c.intent), []*lang.Item{item})
		}
		if item.Key.Text == "nodes" {
			nodeCount += len(c.intent.Classes.Get(GetDeclaredName(item)).Hosts.Value)
			if nodeCount > hostlist.MaxHosts {
				c.Abort(item.Range, "%v", hostlist.ErrTooManyNodes)
			}
		}
		if c.IsAborted {
			return
		}
	}
	c.indexHostClasses()
	c.defineHostExceptions()
}

// defineObject checks the name of a declaration, adds its object to the intent, and reads its keys and those of its
// templates.
func (c *checker) defineObject(kind declarationKind, item *lang.Item) {
	name := GetDeclaredName(item)
	if kind.nameRule != (naming.Rule{}) && (name != policy.Default || !item.Name.Is("default")) {
		c.CheckName(kind.nameRule, *item.Name)
	}
	if kind.credentialScope != "" {
		c.defineCredential(kind, name, item)
	} else {
		c.readWithTemplates(kind.name, kind.addObject(c.intent, name, item.Range), item)
	}
}

// defineCredential reads a user, group, account or qos block, and adds it to the intent under name.
func (c *checker) defineCredential(kind declarationKind, name string, item *lang.Item) {
	buffer := c.credentialBuffers.loadCredential(&policy.Credential{Scope: kind.credentialScope, Name: name, Range: item.Range})
	c.readWithTemplates(kind.name, buffer.keys, item)
	c.intent.Credentials = append(c.intent.Credentials, new(buffer.credential))
}

// reportUnknownKey reports an item that is not among keys, those of the block named blockName, or that is valid only in a
// policy for Slurm alone. It is silent if the item has a syntax error.
func (c *checker) reportUnknownKey(blockName string, keys []Key, item *lang.Item) {
	if hasInvalidValue(item) || c.IsAborted {
		return
	}
	name := item.Key.Text
	if blockName == "route" && name == "default" {
		c.ReportError(errorlist.RuleUnknownKey, item.Key.Range, "set the defaults on its destination queues", "Torque ignores resources_default on a routing queue")
		return
	}
	message, help := keyword.ExplainUnenforceableKey(blockName, name)
	if findKeyByName(keys, name) != nil {
		message = cmp.Or(message, fmt.Sprintf("Torque and Maui have no setting for %s in %s", name, blockName))
		help = strings.TrimPrefix(help+"; a policy with targets = [slurm] can state it", "; ")
	}
	if message != "" && !c.IsSlurmOnly {
		c.ReportError(errorlist.RuleUnknownKey, item.Key.Range, help, "%s", message)
		return
	}
	var names []string
	help = ""
	for _, key := range slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { return key.requiresSlurm && !c.IsSlurmOnly }) {
		names = append(names, key.Name)
		if blockName != "policy" && help == "" && key.ListKeys != nil && findKeyByName(key.ListKeys(), name) != nil {
			help = fmt.Sprintf("it belongs in a block, as in %s { %s = ... }", key.Name, name)
		}
	}
	sortedNames := slices.Compact(slices.Sorted(slices.Values(names)))
	help = cmp.Or(help, diag.FormatSuggestion(name, names), suggestRawBlock(keys, name), "valid keys: "+strings.Join(sortedNames, ", "))
	c.ReportError(errorlist.RuleUnknownKey, item.Key.Range, help, "%s has no key %.70q", blockName, name)
}

// suggestRawBlock returns help for a native setting that was written outside a raw block, or "".
func suggestRawBlock(keys []Key, name string) string {
	attribute, _, _ := strings.Cut(name, ".")
	for _, key := range keys {
		if key.Scope != "" && schema.Lookup(key.Scope, attribute) != nil {
			return fmt.Sprintf("a native setting goes in a block, as in %s { %s = ... }", key.Name, name)
		}
	}
	return ""
}
