package typecheck

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// objectAdder adds an object to intent, and returns the keys that are bound to its fields.
type objectAdder func(intent *policy.Intent, name string, heading diag.Range) []Key

// declarationKind is a type of top-level block.
type declarationKind struct {
	name, doc string
	isNamed   bool
	nameRule  naming.Rule // zero if the block has no name, or accepts any
	addObject objectAdder
	// credentialScope is set for a user, group, account or qos block.
	credentialScope schema.Scope
}

// listDeclarationKinds returns every kind except template, which has no keys of its own.
func listDeclarationKinds() []declarationKind {
	return []declarationKind{
		newNamedKind("cluster", "the server, its admins, and the settings for all queues", naming.Block, addCluster),
		newNamedKind("nodes", "a class of identical hosts", naming.NodeClass, addNodeClass),
		{name: "mom", doc: momDoc, addObject: func(intent *policy.Intent, _ string, _ diag.Range) []Key { return bindMOMKeys(&intent.MOM) }},
		newNamedKind("host", "hosts that differ from their class", naming.Rule{}, addHostException),
		newNamedKind("queue", "an execution queue", naming.Queue, addQueue),
		newNamedKind("route", "a routing queue: it sends each job to the first destination that accepts it", naming.Queue, addRoute),
		newNamedKind("reservation", "a standing or dated reservation", naming.Reservation, addReservation),
		newCredentialKind(schema.QOSCfg, "a quality of service", naming.QOS),
		newCredentialKind(schema.UserCfg, "a user; default is every user", naming.User),
		newCredentialKind(schema.GroupCfg, "a group; default is every group", naming.Group),
		newCredentialKind(schema.AccountCfg, "an account; default is every account", naming.Account),
		newSingletonKind("allocation", "node allocation and backfill", func(intent *policy.Intent, _ diag.Range) []Key {
			return bindAllocationKeys(&intent.Allocation)
		}),
		newSingletonKind("node_sets", "keeps each job within one rack or switch if possible", func(intent *policy.Intent, heading diag.Range) []Key {
			intent.NodeSets.Range = heading
			return bindNodeSetKeys(&intent.NodeSets)
		}),
		newSingletonKind("preemption", "the action on a preempted job", func(intent *policy.Intent, _ diag.Range) []Key {
			return []Key{newScalarKey("action", &intent.Preemption, valuetype.NewEnum(keyword.PreemptPolicies), "requeue by default")}
		}),
		newSingletonKind("fairshare", "how historical usage is counted", func(intent *policy.Intent, heading diag.Range) []Key {
			intent.Fairshare.Range = heading
			return bindFairshareKeys(&intent.Fairshare)
		}),
		newSingletonKind("priority", "the weight of each component of job priority", func(intent *policy.Intent, _ diag.Range) []Key {
			return bindPriorityKeys(&intent.Priority)
		}),
		newNamedKind("test", "one or more jobs, and their expected results", naming.Rule{}, addTest),
	}
}

func newNamedKind(name, doc string, nameRule naming.Rule, addObject objectAdder) declarationKind {
	return declarationKind{name: name, doc: doc, isNamed: true, nameRule: nameRule, addObject: addObject}
}

var credentialKindNames = map[schema.Scope]string{schema.UserCfg: "user", schema.GroupCfg: "group", schema.AccountCfg: "account", schema.QOSCfg: "qos"}

// newCredentialKind returns the kind of the user, group, account or qos block, whichever lowers to the maui.cfg
// statement of scope.
func newCredentialKind(scope schema.Scope, doc string, nameRule naming.Rule) declarationKind {
	kind := newNamedKind(credentialKindNames[scope], doc, nameRule, func(intent *policy.Intent, name string, heading diag.Range) []Key {
		credential := &policy.Credential{Scope: scope, Name: name, Range: heading}
		intent.Credentials = append(intent.Credentials, credential)
		return bindCredentialKeys(credential)
	})
	kind.credentialScope = scope
	return kind
}

// newSingletonKind returns a kind of unnamed block, which a policy declares at most once. Its keys are those of bindKeys, and
// the site-wide raw blocks.
func newSingletonKind(name, doc string, bindKeys func(intent *policy.Intent, heading diag.Range) []Key) declarationKind {
	return declarationKind{name: name, doc: doc, addObject: func(intent *policy.Intent, _ string, heading diag.Range) []Key {
		return append(bindKeys(intent, heading), bindSiteRawKeys(intent)...)
	}}
}

// addCluster is the objectAdder of the cluster block. It sets the name of intent.Site.
func addCluster(intent *policy.Intent, name string, heading diag.Range) []Key {
	intent.Site.Name = name
	intent.Site.Range = heading
	return append(bindClusterKeys(&intent.Site), bindSiteRawKeys(intent)...)
}

// addNodeClass is the objectAdder of a nodes block. The class starts with a copy of intent.MOM, which must already be
// read.
func addNodeClass(intent *policy.Intent, name string, heading diag.Range) []Key {
	class := &policy.NodeClass{Name: name, Range: heading}
	class.MOM = intent.MOM.Clone()
	intent.Classes.Put(name, class)
	return bindNodeClassKeys(class)
}

// addHostException is the objectAdder of a host block, used only to list its keys: defineHostExceptions reads the
// blocks.
func addHostException(intent *policy.Intent, _ string, _ diag.Range) []Key {
	host := &policy.HostException{}
	intent.Hosts = append(intent.Hosts, host)
	return bindHardwareKeys(&host.Hardware)
}

// addQueue is the objectAdder of a queue block.
func addQueue(intent *policy.Intent, name string, heading diag.Range) []Key {
	queue := &policy.QueueIntent{Name: name, Range: heading}
	intent.Queues.Put(name, queue)
	return bindQueueKeys(queue)
}

// addRoute is the objectAdder of a route block.
func addRoute(intent *policy.Intent, name string, heading diag.Range) []Key {
	route := &policy.QueueIntent{Name: name, Range: heading, IsRoute: true}
	intent.Queues.Put(name, route)
	return bindRouteKeys(route)
}

// addReservation is the objectAdder of a reservation block.
func addReservation(intent *policy.Intent, name string, heading diag.Range) []Key {
	reservation := &policy.Reservation{Name: name, Range: heading}
	intent.Reservations.Put(name, reservation)
	return bindReservationKeys(reservation)
}

// addTest is the objectAdder of a test block. The test starts with one unnamed job, which holds its own submit, user
// and so on.
func addTest(intent *policy.Intent, name string, heading diag.Range) []Key {
	test := &policy.Test{Name: name, Range: heading, Jobs: []*policy.TestJob{{Range: heading}}}
	intent.Tests = append(intent.Tests, test)
	return bindTestKeys(test)
}

// listKeys returns the keys of the kind, bound to a temporary object.
func (k declarationKind) listKeys() []Key { return k.addObject(&policy.Intent{}, "", diag.Range{}) }

// ListTopLevelKeys returns the keys that are valid at the top level of a policy file.
func ListTopLevelKeys() []Key {
	var keys []Key
	for _, kind := range listDeclarationKinds() {
		keys = append(keys, Key{Name: kind.name, Doc: kind.doc, IsNamed: kind.isNamed, ListKeys: kind.listKeys})
	}
	keys = append(keys, Key{Name: "template", Doc: "keys that other declarations inherit with extends", IsNamed: true, ListKeys: listTemplateKeys})
	return slices.Concat(keys, listExpandedKeys(), bindSiteRawKeys(&policy.Intent{}))
}

// listTemplateKeys returns the keys of all kinds of declaration. Of several keys with one name, it keeps those of the first
// kind.
func listTemplateKeys() []Key {
	var keys []Key
	for _, kind := range listDeclarationKinds() {
		added := slices.DeleteFunc(kind.listKeys(), func(key Key) bool { return findKeyByName(keys, key.Name) != nil })
		keys = append(keys, added...)
	}
	return keys
}

// GetDeclaredName returns the name of a block's object in the intent: policy.Default for the default
// user, group or account, and "" for an unnamed block.
func GetDeclaredName(item *lang.Item) string {
	switch kind := item.Key.Text; {
	case item.Name == nil:
		return ""
	case item.Name.Is("default") && (kind == "user" || kind == "group" || kind == "account"):
		return policy.Default
	}
	return item.Name.Text
}

// CheckName returns an error if name, unquoted, is invalid for a declaration of the given kind. files
// are those of the policy, if any, whose odd_names and targets apply.
func CheckName(kindName, name string, files []*diag.File) error {
	if slices.Contains([]string{"default", "none", "extends"}, name) {
		return fmt.Errorf("%s is a reserved word", name)
	}
	if kindName == "constant" {
		return lang.CheckConstantName(name)
	}
	c := newChecker()
	for _, file := range files {
		items, _ := lang.Parse(file)
		c.declareNames(items)
	}
	c.readNamingOptions()
	rule := naming.Block
	for _, kind := range listDeclarationKinds() {
		if kind.name == kindName {
			rule = kind.nameRule
		}
	}
	c.List = errorlist.List{}
	if !c.CheckName(rule, lang.Atom{Text: name}) {
		return errors.New(c.Findings[0].Message)
	}
	return nil
}
