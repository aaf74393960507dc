// Package policy holds the two models of a site, and their value types.
//
// Intent is what an admin means. Cluster is the effective Torque and Maui configuration: it uses the
// native names, keeps their order, and distinguishes unset from default. Every value keeps its source range.
package policy

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Cluster is the configuration that the daemons hold once they have read a site's files. Statements that they
// reject or ignore are only in the StatementLog. A value that they misparse is stored as they parse it.
type Cluster struct {
	LoadedComponents ComponentSet // the other components are unknown, not empty
	Server           Settings
	Queues           OrderedMap[Queue]
	Nodes            OrderedMap[Node] // in the order of the nodes file, which Maui's allocation follows
	Maui             Maui
	MOM              Settings // the MOM's config, by name with its "$"
	Version          Version  // of Torque, if it is known

	DatedReservations OrderedMap[DatedReservation]

	// HidesProcct says that the server and queues are as a client program printed them, which leaves out
	// procct limits: one that is absent is unknown.
	HidesProcct bool
	// HidesNeednodes says that an absent neednodes setting is unknown: pbs_server shows it only to its managers.
	HidesNeednodes bool

	Extensions Extensions

	// BuildLimits holds the table sizes that a policy declares in maui_build. Native files declare none.
	BuildLimits BuildLimits
}

// Extensions are abilities that Torque and Maui lack. The model has them for a policy whose only target is Slurm, so
// that its jobs can be simulated and its reservations placed.
type Extensions struct {
	SchedulesGPUs        bool // gpus=N selects the nodes that have that many
	ReservesExactCores   bool // a reservation takes no more cores of its last node than it still needs
	AllowsLongQueueNames bool
}

// ComponentSet is a set of the components of a site's configuration.
type ComponentSet uint8

// The components.
const (
	ServerComponent ComponentSet = 1 << iota // server and queue attributes
	NodesComponent                           // the list of nodes
	MauiComponent
	MOMComponent
	NodeStatusComponent // what the nodes report through pbsnodes
	// CompleteServerComponent means that ServerComponent is not a fragment: an absent queue or attribute does not exist.
	CompleteServerComponent
)

// Has reports whether all the given components are in the set.
func (p ComponentSet) Has(parts ComponentSet) bool { return p&parts == parts }

// Queue is an execution or routing queue.
type Queue struct {
	Name  string
	Range diag.Range
	Settings

	Partial bool // the input modifies the queue but does not create it, so an absent attribute is unknown
}

// The values of queue_type.
const (
	Execution Text = "Execution"
	Route     Text = "Route"
)

// IsExecution reports whether jobs run from this queue. A queue may have no type at all.
func (q *Queue) IsExecution() bool { return q.Text("queue_type") == string(Execution) }

// IsRoute reports whether this is a routing queue.
func (q *Queue) IsRoute() bool { return q.Text("queue_type") == string(Route) }

// Node is a compute node. Its settings are those of the nodes file: np, gpus, properties and so on.
type Node struct {
	Name  string
	Range diag.Range
	Settings

	MOM Optional[Settings] // its pbs_mom's config, if that is not the cluster's; see Cluster.GetMOMSettings

	// The rest is inventory and run-time state, which no native configuration file holds.
	Class       string // its class in a policy
	Memory      Size   // zero if unknown
	MemoryRange diag.Range
	State       Settings // what pbsnodes says of it: state, jobs, note, and each status item as "status.NAME"
}

// Cores returns np, the node's number of slots, or 1 if np is unset.
func (n *Node) Cores() int { return int(n.GetOrDefault("np", Int(1))) }

// Features returns the node's properties.
func (n *Node) Features() List { return n.List("properties") }

// Maui is maui.cfg. Deprecated names are stored under their current ones.
type Maui struct {
	Parameters Settings
	Sections   OrderedMap[Section] // by label, in order of first mention
	Moab       bool                // the file is Moab's, and only the names that Maui shares were read
}

// Section holds the merged attributes of all XCFG statements for one object, such as USERCFG[alice].
type Section struct {
	Scope schema.Scope
	Name  string // "" for SYSCFG
	Range diag.Range
	Settings
}

// Default is the name of the section that other users, groups, accounts and nodes inherit from.
const Default = "DEFAULT"

// Label returns the section's name in maui.cfg: USERCFG[alice].
func (s *Section) Label() string { return formatLabel(s.Scope, s.Name) }

// formatLabel returns "SCOPE[name]", or only the scope if name is "", as for SYSCFG.
func formatLabel(scope schema.Scope, name string) string {
	if name == "" {
		return string(scope)
	}
	return string(scope) + "[" + name + "]"
}

// FindSection returns the named section, or nil.
func (m *Maui) FindSection(scope schema.Scope, name string) *Section {
	return m.Sections.Get(formatLabel(scope, name))
}

// GetSettings returns the settings of the named section, or nil.
func (m *Maui) GetSettings(scope schema.Scope, name string) Settings {
	if s := m.FindSection(scope, name); s != nil {
		return s.Settings
	}
	return nil
}

// GetOrCreateSection returns the named section. If there is none, it appends an empty one whose Range is source.
func (m *Maui) GetOrCreateSection(scope schema.Scope, name string, source diag.Range) *Section {
	s := m.FindSection(scope, name)
	if s == nil {
		s = &Section{Scope: scope, Name: name, Range: source}
		m.Sections.Put(s.Label(), s)
	}
	return s
}

// ListSections lists the sections of one scope, in order.
func (m *Maui) ListSections(scope schema.Scope) []*Section {
	var list []*Section
	for _, s := range m.Sections.All() {
		if s.Scope == scope {
			list = append(list, s)
		}
	}
	return list
}

// FindFlagSetting returns the first QFLAGS or JOBFLAGS setting of any section that contains flag, or nil.
func (m *Maui) FindFlagSetting(flag string) *Setting {
	for _, section := range m.Sections.All() {
		for _, name := range []string{"QFLAGS", "JOBFLAGS"} {
			if slices.Contains(section.List(name), flag) {
				return section.Find(name)
			}
		}
	}
	return nil
}
