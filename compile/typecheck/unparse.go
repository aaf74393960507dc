package typecheck

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// OutputNode is an assignment or a block in policy syntax, before layout.
type OutputNode struct {
	Key    string
	Name   string   // quoted if necessary
	Terms  []string // of an assignment, each quoted if necessary
	IsList bool     // Terms are written in brackets
	Items  []*OutputNode
	Ranges []diag.Range // the source of the node, then of each term

	// A raw block has Scope and Settings in place of Items. The emitters of the native formats format them.
	Scope    schema.Scope
	Settings []policy.RawSetting
}

// UnparseIntent is the inverse of Check: it returns a node for every declaration of intent. A host
// block includes the keys that it shares with its class.
func UnparseIntent(intent *policy.Intent) []*OutputNode {
	var nodes []*OutputNode
	addDeclaration := func(kind, name string, heading diag.Range, keys []Key) {
		nodes = append(nodes, &OutputNode{Key: kind, Name: name, Ranges: []diag.Range{heading}, Items: unparseKeys(keys)})
	}
	addDeclaration("cluster", lang.FormatAtom(intent.Site.Name), intent.Site.Range, bindClusterKeys(&intent.Site))
	for _, class := range intent.Classes.All() {
		addDeclaration("nodes", lang.FormatAtom(class.Name), class.Range, bindNodeClassKeys(class))
	}
	for _, exception := range intent.Hosts {
		addDeclaration("host", literal.FormatAtom(exception.Hosts.Value), exception.Hosts.Range, bindHardwareKeys(&exception.Hardware))
	}
	for _, queue := range intent.Queues.All() {
		if queue.IsRoute {
			addDeclaration("route", lang.FormatAtom(queue.Name), queue.Range, bindRouteKeys(queue))
		} else {
			addDeclaration("queue", lang.FormatAtom(queue.Name), queue.Range, bindQueueKeys(queue))
		}
	}
	for _, reservation := range intent.Reservations.All() {
		addDeclaration("reservation", lang.FormatAtom(reservation.Name), reservation.Range, bindReservationKeys(reservation))
	}
	buffers := credentialBuffers{}
	for _, credential := range intent.Credentials {
		name := lang.FormatAtom(credential.Name)
		if credential.Name == policy.Default && credential.Scope != schema.QOSCfg {
			name = "default"
		}
		addDeclaration(credentialKindNames[credential.Scope], name, credential.Range, buffers.loadCredential(credential).keys)
	}
	nodes = append(nodes, unparseSiteWideBlocks(*intent)...)
	for _, test := range intent.Tests {
		nodes = append(nodes, unparseTest(*test))
	}
	return nodes
}

// unparseSiteWideBlocks returns the unnamed declarations and raw blocks that are not empty. It takes a
// copy of the intent because addObject writes to it.
func unparseSiteWideBlocks(intent policy.Intent) []*OutputNode {
	var keys []Key
	for _, kind := range listDeclarationKinds() {
		if !kind.isNamed {
			keys = append(keys, newBlockKey(kind.name, kind.doc, func() []Key {
				return slices.DeleteFunc(kind.addObject(&intent, "", diag.Range{}), func(key Key) bool { return key.Scope != "" })
			}))
		}
	}
	nodes := unparseKeys(append(keys, bindSiteRawKeys(&intent)...))
	for _, section := range intent.RawSections {
		node := &OutputNode{Key: string(section.Scope), Ranges: []diag.Range{section.Range}, Scope: section.Scope, Settings: section.Settings}
		if section.Scope != schema.SysCfg {
			node.Name = lang.FormatAtom(section.Name)
		}
		nodes = append(nodes, &OutputNode{Key: "maui", Items: []*OutputNode{node}})
	}
	for _, record := range intent.SlurmRecords {
		nodes = append(nodes, unparseSlurmRecord(record))
	}
	return nodes
}

// unparseTest returns the node of a test block. A single unnamed job becomes keys of the test itself, and other jobs become job
// blocks.
func unparseTest(test policy.Test) *OutputNode {
	var items []*OutputNode
	if len(test.Jobs) != 1 || test.Jobs[0].Name != "" {
		for _, job := range test.Jobs {
			items = append(items, &OutputNode{Key: "job", Name: lang.FormatAtom(job.Name), Items: unparseKeys(bindJobKeys(job))})
		}
		test.Jobs = []*policy.TestJob{{}}
	}
	if test.All != nil {
		items = append(items, &OutputNode{Key: "all_jobs", Items: unparseKeys(bindAllJobsKeys(test.All))})
	}
	items = append(items, unparseKeys(bindTestKeys(&test))...)
	return &OutputNode{Key: "test", Name: lang.Quote(test.Name), Ranges: []diag.Range{test.Range}, Items: items}
}

// unparseKeys returns a node for each key that is set. It omits a key that has read and no unparse, such as job.
func unparseKeys(keys []Key) []*OutputNode {
	var nodes []*OutputNode
	for _, key := range keys {
		switch {
		case key.unparse != nil:
			nodes = append(nodes, key.unparse()...)
		case key.read == nil:
			nodes = append(nodes, unparseBlock(key.Name, key.ListKeys())...)
		}
	}
	return nodes
}

// unparseBlock returns a block of those keys that are set, or nil if none is.
func unparseBlock(name string, keys []Key) []*OutputNode {
	if items := unparseKeys(keys); len(items) > 0 {
		return []*OutputNode{{Key: name, Items: items}}
	}
	return nil
}

// unparseValue returns an assignment of field, formatted according to its Go type, or nil if it is unset.
func unparseValue[T any](name string, field policy.Optional[T]) []*OutputNode {
	if !field.IsSet {
		return nil
	}
	node := &OutputNode{Key: name, Ranges: []diag.Range{field.Range}}
	switch value := any(field.Value).(type) {
	case []policy.Optional[policy.Text]:
		node.IsList = true
		for _, item := range value {
			node.Terms = append(node.Terms, literal.FormatAtom(item.Value))
			node.Ranges = append(node.Ranges, item.Range)
		}
	case []policy.Weekday:
		node.Terms = literal.FormatDays(value)
		node.IsList = len(node.Terms) != 1
	default:
		node.Terms = []string{literal.FormatAtom(value)}
	}
	return []*OutputNode{node}
}
