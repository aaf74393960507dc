package torque

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// maxNodeStateCount limits the length of Node.State, which is searched linearly.
const maxNodeStateCount = 1000

// ReadServerDB reads one of pbs_server's XML state files: serverdb, or a file of server_priv/queues. It fails for any other
// format, including the binary one of Torque 2.5.
func ReadServerDB(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	if !listing.IsXML(file) {
		return fmt.Errorf(`%s: this is not XML, so it is damaged or in the binary format of Torque 2.5, and no queue or server attribute was read; save the output of qmgr -c "print server" in the same directory, or give that instead`, file.Name)
	}
	return ReadListing(cluster, log, file)
}

// ReadListing reads the output of "qstat -Qf", "qstat -Bf", qmgr's "list", "pbsnodes -a" or "pbsnodes -x", or several of them
// pasted together. pbsnodes defines the nodes only if no other input has; otherwise the np, gpus and properties that it reports
// are stored in Node.State. It fails for malformed XML, an exceeded limit, or a file without records.
func ReadListing(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	records := listing.Parse(file)
	isXML := listing.IsXML(file)
	if len(records) == 0 && isXML {
		var err error
		if records, err = listing.ParseXML(file); err != nil {
			return err
		}
	}
	if len(records) == 0 {
		return fmt.Errorf("%s: found no server, queue or node in it", file.Name)
	}
	for _, record := range records {
		if !isXML && schema.Scope(record.Kind) != schema.Node && !cluster.Version.GetBehavior().PrintsProcct {
			cluster.HidesProcct = true
		}
	}
	r := reader{cluster: cluster, log: log, file: file}
	return r.readRecords(records)
}

// readRecords stores the server, queue and node records in the cluster, and sets its loaded components. It fails for
// a record without a name, or if a limit is exceeded.
func (r *reader) readRecords(records []listing.Record) error {
	for _, record := range records {
		for _, field := range record.Fields {
			if strings.HasSuffix(field.Name, "_hosts") && strings.Count(field.Value, ",") >= hostlist.MaxHosts {
				return fmt.Errorf("%s: %w", field.NameRange, hostlist.ErrTooManyHosts)
			}
			r.detectPBSPro(field.Name, field.Value, field.NameRange)
		}
	}
	definesNodes := canDefineNodes(r.cluster)
	for _, record := range records {
		name := record.Name.Text()
		switch scope := schema.Scope(record.Kind); {
		case scope == schema.Server:
			r.readAttributes(scope, &r.cluster.Server, record.Fields)
		case name == "":
			return fmt.Errorf("%s: the %s has no name", record.Name, scope)
		case scope == schema.Node:
			if err := r.readNodeRecord(record, definesNodes); err != nil {
				return err
			}
		default:
			if r.cluster.Queues.Get(name) == nil {
				r.cluster.Queues.Put(name, &policy.Queue{Name: name, Range: record.Name})
			}
			queue := r.cluster.Queues.Get(name)
			queue.Partial = false
			r.readAttributes(scope, &queue.Settings, record.Fields)
		}
	}
	r.detectCompleteServer()
	return nil
}

// readAttributes stores the attributes of the server or of a queue, and marks the server component as loaded. The server has
// already accepted them, so none is refused. It omits run-time state and empty values, logs unknown names as unsupported, and
// takes the cluster's version from pbs_version.
func (r *reader) readAttributes(scope schema.Scope, settings *policy.Settings, fields []listing.Field) {
	r.cluster.LoadedComponents |= policy.ServerComponent
	for _, field := range fields {
		name, resource, hasResource := strings.Cut(field.Name, ".")
		attribute := schema.Lookup(scope, name)
		if name == setting.Server.PBSVersion.Name && !r.isPBSPro {
			r.cluster.Version = r.cluster.Version.Merge(policy.Version{Number: field.Value, Source: policy.VersionFromServer, Range: field.Range})
		}
		if attribute != nil && IsRuntimeState(attribute) || field.Value == "" {
			continue
		}
		valueEntry := attribute
		if hasResource && attribute != nil {
			valueEntry = attribute.LookupMember(resource)
		}
		if valueEntry == nil {
			r.logStatement(policy.Unsupported, newUnsupportedNameFinding(field.Name, field.NameRange))
			continue
		}
		r.storeField(settings, attribute.Name+field.Name[len(name):], valueEntry, field)
	}
}

// storeField decodes the value of field, and stores it in settings under name. A value that cannot be decoded is
// logged as unsupported instead.
func (r *reader) storeField(settings *policy.Settings, name string, entry *schema.Setting, field listing.Field) {
	value, err := decodeValue(entry, field.Value)
	if err != nil {
		r.logStatement(policy.Unsupported, withSeverity(diag.Warning, newFinding(RuleUnmodelled, field.Range, "%v, so %s was not read", err, name)))
		return
	}
	settings.Set(newSetting(name, value, field.Range))
	r.log.AddApplied(field.Range)
}

// canDefineNodes reports whether the cluster has no nodes, or only nodes from earlier pbsnodes output.
func canDefineNodes(cluster *policy.Cluster) bool {
	if !cluster.LoadedComponents.Has(policy.NodesComponent) || cluster.Nodes.Len() == 0 {
		return true
	}
	first := cluster.Nodes.All()[0]
	return cluster.LoadedComponents.Has(policy.NodeStatusComponent) && len(first.State) > 0 && first.State[0].Range.File == first.Range.File
}

// configuredNodeAttributes are the attributes in the output of pbsnodes that are read as configuration.
var configuredNodeAttributes = []string{
	setting.Node.NP.Name, setting.Node.Properties.Name, setting.Node.Gpus.Name,
	setting.Node.TTL.Name, setting.Node.ACL.Name, setting.Node.Requestid.Name,
}

// readNodeRecord stores what pbsnodes reports of one node, and marks the nodes and their status as loaded. If definesNodes, it
// creates the node and stores np, properties and the like as its settings. Otherwise they go to Node.State, and an unknown node
// is logged and skipped. It fails if the node has too many attributes.
func (r *reader) readNodeRecord(record listing.Record, definesNodes bool) error {
	r.cluster.LoadedComponents |= policy.NodeStatusComponent | policy.NodesComponent
	name := record.Name.Text()
	node := r.cluster.Nodes.Get(name)
	if node == nil && !definesNodes {
		finding := newFinding(RuleUnmodelled, record.Name, "node %q is reported but not among the site's nodes, so its report was not read", name)
		r.logStatement(policy.Unsupported, withHelp(finding, "pbs_server reads the nodes file only when it starts"))
		return nil
	}
	if node == nil {
		node = &policy.Node{Name: name, Range: record.Name}
		r.cluster.Nodes.Put(name, node)
	}
	configured := &node.State
	if definesNodes {
		configured = &node.Settings
	}
	keys := setting.Node
	for _, field := range record.Fields {
		switch {
		case field.Name == keys.Status.Name:
			r.readNodeStatus(node, field)
		case field.Name == "pcpus" && definesNodes: // PBS Pro's np
			r.storeField(configured, keys.NP.Name, schema.Lookup(schema.Node, keys.NP.Name), field)
		case !slices.Contains(configuredNodeAttributes, field.Name):
			node.State.Set(policy.Setting{Name: field.Name, Value: policy.Text(field.Value), Range: field.Range})
		case field.Value == "" || field.Value == "0" && field.Name == keys.Gpus.Name:
		default:
			r.storeField(configured, field.Name, schema.Lookup(schema.Node, field.Name), field)
		}
		if len(node.State) > maxNodeStateCount {
			return fmt.Errorf("%s: %w", record.Name, diag.NewLimitError("a node may report at most %d attributes", maxNodeStateCount))
		}
	}
	return nil
}

// readNodeStatus stores each "name=value" item of the MOM's status as "status.NAME" in node.State. An
// item without a name continues the previous one, because a message may contain commas. It also takes the cluster's
// version from the status, and the node's Memory if that is unset.
func (r *reader) readNodeStatus(node *policy.Node, field listing.Field) {
	items := splitList(field.Value)
	located := newSetting("", policy.List(items), field.Range)
	hasName := func(item string) bool {
		name, _, found := strings.Cut(item, "=")
		return found && !strings.ContainsAny(name, " :")
	}
	for start := 0; start < len(items) && len(node.State) <= maxNodeStateCount; {
		end := start + 1
		for end < len(items) && !hasName(items[end]) {
			end++
		}
		if hasName(items[start]) {
			name, value, _ := strings.Cut(strings.Join(items[start:end], ","), "=")
			node.State.Set(policy.Setting{Name: "status." + name, Value: policy.Text(value), Range: located.GetItemRange(start)})
		}
		start = end
	}
	if memory, err := parseSize(string(setting.NodeReport.PhysicalMemory.Get(node.State))); err == nil && node.Memory.Count == 0 {
		node.Memory = memory
		node.MemoryRange = setting.NodeReport.PhysicalMemory.GetRange(node.State)
	}
	if version := setting.NodeReport.Version.Find(node.State); version != nil {
		r.cluster.Version = r.cluster.Version.Merge(policy.Version{Number: version.Value.String(), Source: policy.VersionFromNode, Range: version.Range})
	}
}
