// Package daemontest has in-memory fakes of pbs_server's configuration and of Maui's administrative reservations, for
// the tests of apply.
package daemontest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy/schema"
)

// Server is a pbs_server that stores attributes as text, and prints them as Torque 4.2.10 does. It
// shares no code with the readers. TestRollback_RecordedRandomChanges compares it with the real one.
type Server struct {
	Objects   map[string]map[string]string // by "server", "queue NAME" or "node NAME"
	NodeNames []string
}

// NewServer returns a server with the default attributes, and no queue or node.
func NewServer() *Server {
	return &Server{Objects: map[string]map[string]string{"server": {
		"acl_hosts": "head", "log_events": "511", "mail_from": "adm", "scheduler_iteration": "600", "node_check_rate": "150",
		"tcp_timeout": "300", "job_stat_rate": "45", "poll_jobs": "True", "mom_job_sync": "True", "moab_array_compatible": "True", "nppcu": "1",
	}}}
}

var (
	commandPattern  = regexp.MustCompile(`(?s)^(\w+) (server|(?:queue|node) \S+)(?: (\S+)(?: ([+-]?=) (.*))?)?$`)
	listItemPattern = regexp.MustCompile(`(?:[^,\\]|\\.)+`)
	quotePattern    = regexp.MustCompile(`\\?(["'])`)
)

// Execute executes one qmgr command: create, delete, set or unset. It fails only for a duplicate or unknown object, and panics
// for a malformed command. A new node is offline, with np=1.
func (s *Server) Execute(command string) error {
	match := commandPattern.FindStringSubmatch(command)
	verb := match[1]
	object := match[2]
	scope, name, _ := strings.Cut(object, " ")
	attributes := s.Objects[object]
	switch {
	case (attributes != nil) == (verb == "create"):
		return errors.New("unknown or duplicate object")
	case verb == "create" && scope == "node":
		s.NodeNames = append(s.NodeNames, name)
		s.Objects[object] = map[string]string{"state": "offline", "np": "1", "ntype": "cluster", "mom_service_port": "15002", "mom_manager_port": "15003"}
	case verb == "create":
		s.Objects[object] = map[string]string{}
	case verb == "delete":
		delete(s.Objects, object)
		s.NodeNames = slices.DeleteFunc(s.NodeNames, func(node string) bool { return "node "+node == object })
	case verb == "unset":
		delete(attributes, match[3])
	default:
		setAttribute(attributes, schema.Lookup(schema.Scope(scope), match[3]), match[3], match[4], match[5])
	}
	return nil
}

// setAttribute executes qmgr's "set NAME OPERATOR VALUE" on attributes. entry is the catalogue entry of name, or nil for a
// resource. "+=" and "-=" act as "=" except on a list or a node's state. An empty result unsets the attribute.
func setAttribute(attributes map[string]string, entry *schema.Setting, name, operator, value string) {
	if strings.IndexAny(value, `"'`) == 0 {
		value = value[1 : len(value)-1]
	}
	if name == "state" || entry != nil && entry.Type == schema.StringList {
		current := listItemPattern.FindAllString(attributes[name], -1)
		items := listItemPattern.FindAllString(quotePattern.ReplaceAllString(value, `\$1`), -1)
		switch operator {
		case "+=":
			items = append(current, items...)
		case "-=":
			items = slices.DeleteFunc(current, func(item string) bool { return slices.Contains(items, item) })
		}
		if entry.Sorted {
			slices.Sort(items)
		}
		value = strings.Join(items, ",")
	}
	attributes[name] = value
	if value == "" {
		delete(attributes, name)
	}
}

// ListQueueNames returns the names of the queues, sorted.
func (s *Server) ListQueueNames() []string {
	var names []string
	for _, object := range slices.Sorted(maps.Keys(s.Objects)) {
		if name, isQueue := strings.CutPrefix(object, "queue "); isQueue {
			names = append(names, name)
		}
	}
	return names
}

// FormatServer returns the output of "print server". That never has procct, and has neednodes only if showsNeednodes is set, as
// for a manager.
func (s *Server) FormatServer(showsNeednodes bool) string {
	var report strings.Builder
	writeAttributes := func(object string) {
		for _, name := range slices.Sorted(maps.Keys(s.Objects[object])) {
			if !strings.HasSuffix(name, ".procct") && (showsNeednodes || !strings.HasSuffix(name, ".neednodes")) {
				prefix := "set " + object + " " + name
				report.WriteString(prefix + " = " + strings.ReplaceAll(s.Objects[object][name], ",", "\n"+prefix+" += ") + "\n")
			}
		}
	}
	report.WriteString("#\n# Create queues and set their attributes.\n#\n")
	for _, queue := range s.ListQueueNames() {
		fmt.Fprintf(&report, "#\n# Create and define queue %s\n#\ncreate queue %[1]s\n", queue)
		writeAttributes("queue " + queue)
	}
	report.WriteString("#\n# Set server attributes.\n#\n")
	writeAttributes("server")
	return report.String()
}

// FormatNodes returns the output of "pbsnodes -a" for the named nodes that exist. A node with a positive count in jobCounts
// lists one job.
func (s *Server) FormatNodes(names []string, jobCounts map[string]int) string {
	var report strings.Builder
	for _, name := range names {
		attributes := maps.Clone(s.Objects["node "+name])
		if attributes == nil {
			continue
		}
		if attributes["state"] == "" {
			attributes["state"] = "free"
		}
		if jobCounts[name] > 0 {
			attributes["jobs"] = "0/1.head"
		}
		report.WriteString(name + "\n")
		for _, attribute := range slices.Sorted(maps.Keys(attributes)) {
			fmt.Fprintf(&report, "     %s = %s\n", attribute, attributes[attribute])
		}
		report.WriteString("\n")
	}
	return report.String()
}

// FormatStateFiles returns the files of server_priv by relative path. They hold only procct and neednodes.
func (s *Server) FormatStateFiles() map[string]string {
	formatAttributes := func(object string) string {
		var text strings.Builder
		for _, name := range slices.Sorted(maps.Keys(s.Objects[object])) {
			if list, resource, _ := strings.Cut(name, "."); resource == "procct" || resource == "neednodes" {
				fmt.Fprintf(&text, "<%s><%s>%s</%[2]s></%[1]s>", list, resource, s.Objects[object][name])
			}
		}
		return "<attributes>" + text.String() + "</attributes>"
	}
	files := map[string]string{"serverdb": "<server_db>" + formatAttributes("server") + "</server_db>"}
	for _, queue := range s.ListQueueNames() {
		files["queues/"+queue] = "<queue><name>" + queue + "</name>" + formatAttributes("queue "+queue) + "</queue>"
	}
	return files
}
