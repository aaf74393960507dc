// Package lift converts a policy.Cluster to a policy.Intent that lowers to the same cluster.
package lift

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lifter holds the state of lifting one cluster. It sets each value through a typecheck.Builder, so the result is a valid policy.
type lifter struct {
	builder *typecheck.Builder
	intent  *policy.Intent
	cluster *policy.Cluster

	classByHost map[string]*policy.NodeClass
	credentials map[objectKey]*policy.Credential
	rawSections map[objectKey]*policy.RawSection
	momByKey    map[string]*policy.MOMIntent // by policy.FormatMOMKey
	// hasReservationOverflow is true if the standing reservations fill Maui's table. Only an override of DEPTH can express that.
	hasReservationOverflow bool
}

// objectKey identifies the owner of a setting.
type objectKey struct {
	scope schema.Scope
	name  string
}

// ToIntent returns a policy that lowers to cluster, without its run-time state. It uses the keys of the
// language where they are equivalent, and raw settings otherwise. Each value keeps the range of its
// native line; a value without one has an empty range in an unnamed file.
func ToIntent(cluster *policy.Cluster) *policy.Intent {
	builder := typecheck.NewBuilder()
	l := &lifter{
		builder:     builder,
		intent:      builder.Intent,
		cluster:     cluster,
		classByHost: map[string]*policy.NodeClass{},
		credentials: map[objectKey]*policy.Credential{},
		rawSections: map[objectKey]*policy.RawSection{},
	}
	l.intent.Site.Range = builder.SyntheticRange
	l.liftIrregularNames()
	l.declareQueues()
	l.declareCredentials()
	l.liftCluster()
	l.liftAllocation()
	l.liftMOMs()
	l.liftNodes()
	builder.IndexNodes()
	l.liftPriorityAndPreemption()
	l.liftNodeSets()
	for _, queue := range l.intent.Queues.All() {
		l.liftQueue(queue)
	}
	for _, credential := range l.intent.Credentials {
		l.liftCredential(credential)
	}
	l.liftReservations()
	l.liftDatedReservations()
	l.addRawSettings()
	return l.intent
}

// ensureRange returns location, or the synthetic range if it is invalid.
func (l *lifter) ensureRange(location diag.Range) diag.Range {
	return location.Or(l.builder.SyntheticRange)
}

// tryCopyEnum sets a key to the name that values has for the value of origin, which may be nil. It returns whether it did.
func tryCopyEnum(block typecheck.Block, keyName string, origin *policy.Setting, values keyword.Table) bool {
	return origin != nil && block.TrySetWord(keyName, origin.Range, values.FromNative(origin.Value.String()))
}

// liftIrregularNames lists in odd_names the queues and hosts that violate a naming rule, because raw settings cannot declare those.
func (l *lifter) liftIrregularNames() {
	var names []string
	for _, name := range l.cluster.Queues.Names() {
		if !naming.Queue.IsValid(name) {
			names = append(names, name)
		}
	}
	isDefined := map[string]bool{}
	for _, host := range l.cluster.Nodes.Names() {
		if !naming.Host.IsValid(host) || isDefined[strings.ToLower(host)] {
			names = append(names, host)
		}
		isDefined[strings.ToLower(host)] = true
	}
	slices.Sort(names)
	l.builder.BindBlock(&l.intent.Site).TrySetNames("odd_names", &policy.Setting{}, slices.Compact(names)...)
}

// liftCluster fills the cluster block, and names it after the server's host, or "site" if that is no valid name.
func (l *lifter) liftCluster() {
	site := &l.intent.Site
	server := l.cluster.Server
	block := l.builder.BindBlock(site)
	block.TrySetTerms("unmanaged", diag.Range{}, l.listUnmanagedComponents()...)
	block.TrySetWord("torque", l.cluster.Version.Range, l.cluster.Version.Number)
	l.liftServerHost(block)
	l.liftRole(block, "admins", setting.Server.Managers, setting.Maui.Admin1)
	l.liftRole(block, "operators", setting.Server.Operators, setting.Maui.Admin2)
	site.Name = hostlist.TrimDomain(string(site.Server.Value))
	if !naming.NodeClass.IsValid(site.Name) || site.Name == "localhost" {
		site.Name = "site"
	}
	block.TryCopySetting("default_queue", setting.Server.DefaultQueue.Find(server))
	block.TryCopySetting("max_queued_per_user", setting.Server.MaxUserQueuable.Find(server))
	if !strings.ContainsAny(setting.Server.SubmitHosts.Get(server).String(), "[ ") { // a host list would expand or split these
		block.TryCopySetting("submit_hosts", setting.Server.SubmitHosts.Find(server))
	}
	l.liftJobSizes(block, server, &policy.JobSize{}, &site.Default, &site.Max)
}

// listUnmanagedComponents returns the values of the unmanaged key: the components that were not loaded.
func (l *lifter) listUnmanagedComponents() []lang.Term {
	loaded := l.cluster.LoadedComponents
	var terms []lang.Term
	for _, component := range keyword.Components {
		isImpliedByServer := component.Name == "unlisted" && !loaded.Has(policy.ServerComponent)
		if loaded&policy.ParseUnmanagedComponents(component.Name) == 0 && !isImpliedByServer {
			terms = append(terms, lang.Term{Text: component.Name, Range: l.builder.SyntheticRange})
		}
	}
	return terms
}

// liftServerHost sets server from SERVERHOST. It uses the common host of Torque's managers instead if there is no maui.cfg, or
// if that host is SERVERHOST with a domain. If maui.cfg has no SERVERHOST, it adds the raw setting SERVERHOST = none.
func (l *lifter) liftServerHost(block typecheck.Block) {
	hasMaui := l.cluster.LoadedComponents.Has(policy.MauiComponent)
	serverHost := setting.Maui.ServerHost.Find(l.cluster.Maui.Parameters)
	_, managerHost := splitUserHosts(setting.Server.Managers.Get(l.cluster.Server))
	switch {
	case managerHost != "" && !hasMaui:
		block.TrySetNames("server", setting.Server.Managers.Find(l.cluster.Server), managerHost)
	case managerHost != "" && serverHost != nil && hostlist.TrimDomain(managerHost) == serverHost.Value.String():
		block.TrySetNames("server", serverHost, managerHost)
	default:
		block.TryCopySetting("server", serverHost)
	}
	if hasMaui && serverHost == nil {
		l.intent.Raw.Maui = append(l.intent.Raw.Maui, newUnsetSetting(setting.Maui.ServerHost.Name))
	}
}

// liftRole sets the key admins or operators from Maui's list, unless that is longer than Maui reads. Without maui.cfg
// it uses Torque's list, if every entry has the server's host.
func (l *lifter) liftRole(block typecheck.Block, keyName string, torqueKey, mauiKey setting.Key[policy.List]) {
	parameters := l.cluster.Maui.Parameters
	users, host := splitUserHosts(torqueKey.Get(l.cluster.Server))
	if !l.cluster.LoadedComponents.Has(policy.MauiComponent) && host != "" && host == string(l.intent.Site.Server.Value) {
		block.TrySetNames(keyName, torqueKey.Find(l.cluster.Server), users...)
	} else if len(mauiKey.Get(parameters)) <= lower.GetMaxListLength(mauiKey.Name) {
		block.TryCopySetting(keyName, mauiKey.Find(parameters))
	}
}

// splitUserHosts returns the users of a list of user@host, and their common host. Both are empty if the hosts differ.
func splitUserHosts(entries policy.List) (users []string, commonHost string) {
	for i, entry := range entries {
		user, host, _ := strings.Cut(entry, "@")
		if i > 0 && host != commonHost {
			return nil, ""
		}
		users = append(users, user)
		commonHost = host
	}
	return users, commonHost
}
