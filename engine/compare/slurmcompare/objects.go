package slurmcompare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// objectKind is the kind of an object, as messages and keys name it.
type objectKind string

const (
	globalObject      objectKind = ""
	nodeObject        objectKind = "node"
	partitionObject   objectKind = "partition"
	qosObject         objectKind = "QOS"
	associationObject objectKind = "association"
	userObject        objectKind = "user"
	gresObject        objectKind = "gres.conf"
	switchObject      objectKind = "switch"
	fileObject        objectKind = "file"
	queueObject       objectKind = "job_submit.lua queue"
	enrolmentObject   objectKind = "enrolment of"
	reservationObject objectKind = "reservation"
)

// objectID identifies an object on both sites.
type objectID struct {
	kind objectKind
	name string
}

// object is a part of a cluster, with its settings in a form that can be compared.
type object struct {
	objectID
	source     diag.Range
	impact     impact // of adding or removing it
	properties []property
}

// property is one setting of an object.
type property struct {
	name, value string
	source      diag.Range
	impact      impact
	limitedTRES string // for a limit on a TRES, its name
	isDefault   bool   // unsetting it has no effect
}

func (o *object) findProperty(name string) *property {
	if index := slices.IndexFunc(o.properties, func(p property) bool { return p.name == name }); index >= 0 {
		return &o.properties[index]
	}
	return nil
}

// newObject returns an object with the settings of a scope of the catalogue. Adding or removing it has the impact nodeCapacity.
func newObject(id objectID, source diag.Range, scope schema.Scope, settings policy.Settings) *object {
	result := &object{objectID: id, source: source, impact: nodeCapacity}
	for i, s := range settings {
		result.properties = append(result.properties, property{
			name:      s.Name,
			value:     s.Value.String(),
			source:    s.Range,
			impact:    classifySetting(scope, s.Name),
			isDefault: isDefaultValue(scope, &settings[i]),
		})
	}
	return result
}

// listObjects returns all parts of a cluster except its nodes.
func listObjects(cluster *slurm.Cluster) []*object {
	objects := []*object{
		newObject(objectID{kind: globalObject}, diag.Range{}, schema.SlurmConf, cluster.Parameters),
		newObject(objectID{kind: fileObject, name: string(schema.SlurmCgroup)}, diag.Range{}, schema.SlurmCgroup, cluster.CgroupParameters),
		newObject(objectID{kind: fileObject, name: string(schema.SlurmDBD)}, diag.Range{}, schema.SlurmDBD, cluster.DBDParameters),
	}
	for _, partition := range cluster.Partitions {
		objects = append(objects, newPartitionObject(partition))
	}
	countByName := map[string]int{}
	for _, record := range cluster.GresRecords {
		name := strings.TrimSpace(hostlist.Compress(record.NodeNames) + " " + string(setting.SlurmGres.Name.Get(record.Settings)))
		countByName[name]++
		if count := countByName[name]; count > 1 {
			name += fmt.Sprintf(" (line %d)", count)
		}
		objects = append(objects, newObject(objectID{kind: gresObject, name: name}, record.Range, schema.SlurmGres, record.Settings))
	}
	for _, record := range cluster.Switches {
		objects = append(objects, newObject(objectID{kind: switchObject, name: record.Name}, record.Range, schema.SlurmTopology, record.Settings))
	}
	objects[0].addValue("the last of several partitions with Default=YES", findContestedDefault(cluster), needsProof)
	databaseObjects := listDatabaseObjects(&cluster.Database)
	addConditionalValues(objects[0], cluster, databaseObjects)
	return slices.Concat(objects, listOtherObjects(cluster.OtherRecords), databaseObjects, listGeneratedObjects(cluster.Generated))
}

// addConditionalValues adds to global, the object of slurm.conf's parameters, the values that can change a verdict
// although they belong to settings that usually change none.
func addConditionalValues(global *object, cluster *slurm.Cluster, databaseObjects []*object) {
	if limit, isSet := config.FindMaxArrayTasks(cluster.Parameters); isSet {
		global.addValue("max_array_tasks", fmt.Sprint(limit), isUncovered)
	}
	isDown := func(record *slurm.NodeRecord) bool { return setting.SlurmNode.State.Get(record.Settings) == "DOWN" }
	returnsDownNodes := setting.Slurm.ReturnToService.Get(cluster.Parameters) == 2 && slices.ContainsFunc(cluster.Nodes, isDown)
	global.addValue("ReturnToService=2 for the nodes with State=DOWN", returnsDownNodes, unknownImpact)

	hasBillingLimit := slices.ContainsFunc(databaseObjects, func(o *object) bool {
		return slices.ContainsFunc(o.properties, func(p property) bool { return p.limitedTRES == slurm.BillingTRES })
	})
	if hasBillingLimit {
		addBillingValues(global, cluster)
	}
}

// addBillingValues adds to global the settings from which Slurm computes a job's billing: each partition's TRESBillingWeights
// and, if there are any, the PriorityFlags that replace their sum with a maximum.
func addBillingValues(global *object, cluster *slurm.Cluster) {
	hasWeights := false
	for _, partition := range cluster.Partitions {
		if weights := setting.SlurmPartition.TRESBillingWeights.Find(partition.Settings); weights != nil {
			hasWeights = true
			global.addValue("TRESBillingWeights of "+partition.Name+", under a limit on billing", weights.Value.String(), isUncovered)
		}
	}
	for _, flag := range []string{"MAX_TRES", "MAX_TRES_GRES"} {
		isSet := slices.Contains(setting.Slurm.PriorityFlags.Get(cluster.Parameters), flag)
		global.addValue("PriorityFlags="+flag+", under a limit on billing", hasWeights && isSet, isUncovered)
	}
}

// findContestedDefault returns the name of the default partition if several have Default=YES, so that their order
// decides. Otherwise it returns "".
func findContestedDefault(cluster *slurm.Cluster) string {
	var names []string
	for _, partition := range cluster.Partitions {
		if setting.SlurmPartition.Default.Get(partition.Settings) {
			names = append(names, partition.Name)
		}
	}
	if len(names) < 2 {
		return ""
	}
	return names[len(names)-1]
}

// listOtherObjects returns Cluster.OtherRecords, such as BlockSizes or the earlier of two Prolog lines, in comparable
// form. Adding or removing one has the impact of its settings.
func listOtherObjects(records []*slurm.Record) (objects []*object) {
	countByName := map[string]int{}
	for _, record := range records {
		if len(record.Settings) == 0 {
			continue
		}
		name := cmp.Or(record.Name, record.Settings[0].Name)
		countByName[name]++
		id := objectID{kind: objectKind(record.Scope), name: fmt.Sprintf("%s (line %d)", name, countByName[name])}
		o := newObject(id, record.Range, record.Scope, record.Settings)
		o.impact = 0
		for _, p := range o.properties {
			o.impact |= p.impact
		}
		objects = append(objects, o)
	}
	return objects
}

// newPartitionObject returns a partition in comparable form. Its Nodes property lists the resolved members, so that
// node sets need no object of their own.
func newPartitionObject(partition *slurm.PartitionRecord) *object {
	result := newObject(objectID{kind: partitionObject, name: partition.Name}, partition.Range, schema.SlurmPartition, partition.Settings)
	if nodes := result.findProperty(setting.SlurmPartition.Nodes.Name); nodes != nil {
		var names []string
		for _, member := range partition.Members {
			names = append(names, member.Names...)
		}
		slices.Sort(names)
		nodes.value = hostlist.Compress(names)
	}
	return result
}

// listDatabaseObjects returns the QOS, associations and users of database in comparable form.
func listDatabaseObjects(database *slurm.Database) (objects []*object) {
	for _, qos := range database.QOS {
		o := &object{kind: qosObject, name: strings.ToLower(qos.Name), source: qos.Range, impact: aggregateLimit}
		o.addDatabaseFields(qos.ListFields(), qos.OtherSettings)
		objects = append(objects, o)
	}
	for _, association := range database.Associations {
		o := &object{objectID: identifyAssociation(association), source: association.Range, impact: aggregateLimit}
		o.addAssociation(association)
		objects = append(objects, o)
	}
	for _, user := range database.Users {
		o := &object{kind: userObject, name: user.Name, source: user.Range, impact: needsProof}
		o.addDatabaseFields(user.ListFields(), user.OtherSettings)
		objects = append(objects, o)
	}
	return objects
}

// identifyAssociation names an association ACCOUNT, ACCOUNT/USER or ACCOUNT/USER/PARTITION.
func identifyAssociation(record *slurm.Association) objectID {
	name := strings.Join([]string{strings.ToLower(record.Account), record.User, record.Partition}, "/")
	return objectID{kind: associationObject, name: strings.TrimRight(name, "/")}
}

// addValue adds the property name, with the object's own source range, unless value is zero.
func (o *object) addValue[T comparable](name string, value T, valueImpact impact) {
	var zero T
	if value != zero {
		o.properties = append(o.properties, property{name: name, value: fmt.Sprintf("%+v", value), source: o.source, impact: valueImpact})
	}
}

// addAssociation adds the association's values and its parent account as properties.
func (o *object) addAssociation(association *slurm.Association) {
	o.addDatabaseFields(association.ListFields(), association.OtherSettings)
	o.addValue("Fairshare=parent", association.UsesParentFairshare, affectsOrder)
	if association.Parent != nil {
		o.addValue("Parent", association.Parent.Account, aggregateLimit)
	}
}

// addDatabaseFields adds the values of a database record. Each TRES of a limit is a property of its own.
func (o *object) addDatabaseFields(fields []slurm.Field, otherSettings policy.Settings) {
	for limit := range slurm.IterateLimits(fields) {
		o.properties = append(o.properties, property{
			name:        strings.TrimSpace(limit.Name + " " + limit.Resource),
			value:       strconv.FormatInt(limit.Value, 10),
			source:      limit.Range,
			impact:      classifyLimit(limit.Name, limit.Resource),
			limitedTRES: limit.Resource,
		})
	}
	settings := slices.Clip(otherSettings)
	for _, field := range fields {
		if !field.IsLimit() {
			settings = append(settings, field.ToSetting())
		}
	}
	for _, s := range settings {
		if s.Value != nil {
			o.properties = append(o.properties, property{name: s.Name, value: s.Value.String(), source: s.Range, impact: classifyDatabaseProperty(s.Name)})
		}
	}
}
