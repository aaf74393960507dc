package slurmcompare

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy/slurm"
)

// listGeneratedObjects returns the parts of a generated cluster that are in neither slurm.conf nor a dump: the rules
// of job_submit.lua, the enrolment of users, and the reservations. generated is nil for native files.
func listGeneratedObjects(generated *slurm.Deployment) []*object {
	if generated == nil {
		return nil
	}
	rules := &generated.Submit
	script := &object{kind: fileObject, name: "job_submit.lua", impact: needsProof}
	script.addValue("default queue", rules.DefaultQueue, needsProof)
	script.addValue("default size", rules.DefaultSize, needsProof)
	script.addAccessList("users", rules.Users, needsProof)
	script.addAccessList("managers", rules.Managers, affectsOrder)
	objects := []*object{script}
	for _, queue := range rules.Queues {
		objects = append(objects, newQueueObject(queue))
	}
	for _, reservation := range generated.Reservations {
		// The proof sees whether a reservation excludes a job for good, and not from which of its nodes.
		o := &object{kind: reservationObject, name: reservation.Name, source: reservation.Range, impact: aggregateLimit}
		o.addValue("hosts", fmt.Sprint(reservation.Hosts, reservation.Cores), aggregateLimit)
		o.addValue("times", fmt.Sprint(reservation.Recurrences), aggregateLimit)
		o.addValue("users", strings.Join(reservation.Users, ","), aggregateLimit)
		o.addValue("groups", strings.Join(reservation.Groups, ","), aggregateLimit)
		if access := reservation.Access; access != nil {
			o.addValue("access", fmt.Sprint(*access), aggregateLimit)
		}
		objects = append(objects, o)
	}
	return append(objects, listEnrolmentObjects(&generated.Accounting)...)
}

// newQueueObject returns the rules that job_submit.lua has for a queue, in comparable form.
func newQueueObject(queue *slurm.QueueRules) *object {
	o := &object{kind: queueObject, name: queue.Name, source: queue.Range, impact: needsProof}
	o.addValue("is a route", queue.IsRoute, needsProof)
	o.addValue("is closed", queue.Closed, needsProof)
	o.addValue("route_only", queue.RouteOnly, needsProof)
	o.addValue("destinations", strings.Join(queue.Destinations, ","), needsProof)
	o.addAccessList("users", queue.Users, needsProof)
	o.addAccessList("groups", queue.Groups, needsProof)
	o.addValue("either list suffices", queue.ACLLogicOr, needsProof)
	o.addValue("primary group only", queue.PrimaryOnly, needsProof)
	o.addValue("default size", queue.DefaultSize, needsProof)
	o.addValue("QOS", queue.QOS, needsProof)
	addBounds := func(prefix string, bounds []slurm.Bound) {
		for _, bound := range bounds {
			o.properties = append(o.properties, property{name: prefix + bound.Resource, value: strconv.FormatInt(bound.Value, 10), source: bound.Range, impact: needsProof})
		}
	}
	addBounds("minimum ", queue.Min)
	addBounds("maximum ", queue.Max)
	return o
}

// addAccessList adds list as the property name, unless it is nil. Its value has "-" before a denied name, and "*" if
// unlisted names are allowed.
func (o *object) addAccessList(name string, list *slurm.AccessList, listImpact impact) {
	if list == nil {
		return
	}
	names := slices.Sorted(maps.Keys(list.Names))
	for i, listed := range names {
		if !list.Names[listed] {
			names[i] = "-" + listed
		}
	}
	if list.AllowsUnlisted {
		names = append(names, "*")
	}
	o.properties = append(o.properties, property{name: name, value: fmt.Sprint(names), source: list.Range, impact: listImpact})
}

// listEnrolmentObjects returns the values from which sacctmgr.sh makes the associations of each user.
func listEnrolmentObjects(accounting *slurm.Accounting) (objects []*object) {
	if !accounting.Enforced {
		return nil
	}
	addCredential := func(name string, credential *slurm.Credential) {
		o := &object{kind: enrolmentObject, name: name, source: credential.Values.Range, impact: aggregateLimit}
		o.addValue("account", credential.Account, aggregateLimit)
		o.addValue("default account", credential.Project, aggregateLimit)
		o.addValue("priority", credential.Priority, affectsOrder)
		o.addValue("allowed QOS", strings.Join(credential.QOS.Allowed, ","), needsProof)
		o.addValue("default QOS", credential.QOS.Default, needsProof)
		o.addValue("parent", credential.Parent, aggregateLimit)
		if credential.Members.IsSet {
			o.addValue("members", fmt.Sprint(credential.Members.Value), aggregateLimit)
		}
		o.addAssociation(&credential.Values)
		objects = append(objects, o)
	}
	addCredential("all users", &slurm.Credential{QOS: accounting.CommonQOS})
	addCredential("unlisted users", &accounting.DefaultUser)
	addCredential("unlisted groups", &accounting.DefaultGroup)
	addCredential("jobs without an account", &accounting.NoProject)
	for index, credentials := range [][]*slurm.Credential{accounting.Users, accounting.Groups, accounting.Projects} {
		for _, credential := range credentials {
			addCredential([]string{"user ", "group ", "account "}[index]+credential.Name, credential)
		}
	}
	administrators := &object{kind: enrolmentObject, name: "administrators", impact: affectsOrder}
	administrators.addValue("admins", strings.Join(accounting.Admins, ","), affectsOrder)
	administrators.addValue("operators", strings.Join(accounting.Operators, ","), affectsOrder)
	return append(objects, administrators)
}
