package fromslurm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// fact is one value of one object of a cluster.
type fact struct {
	value    string
	location diag.Range
}

// facts holds the values of a cluster in a form that does not depend on how its files are laid out.
type facts struct {
	policy.OrderedMap[fact] // by the object and the key
}

// addValue sets the fact with the key subject.
func (f *facts) addValue(subject, value string, location diag.Range) {
	f.Put(subject, &fact{value: value, location: location})
}

// addObject adds one fact for the existence of the object subject, and one for each of its settings. It sorts the items
// of a TRES list outside slurm.conf.
func (f *facts) addObject(subject string, location diag.Range, settings policy.Settings) {
	f.addValue(subject, "defined", location)
	for _, item := range settings {
		value := item.Value.String()
		if strings.Contains(item.Name, "TRES") && !strings.HasPrefix(subject, "slurm.conf") { // the order of the items has no meaning
			value = strings.Join(slices.Sorted(strings.SplitSeq(value, ",")), ",")
		}
		f.addValue(item.Name+" of "+subject, strconv.Quote(value), item.Range)
	}
}

// listFacts returns the parameters, nodes, partitions, other records and database of cluster as facts, without the
// values that only state a default.
func listFacts(cluster *slurm.Cluster) *facts {
	f := &facts{}
	f.addObject("slurm.conf", diag.Range{}, listParameters(cluster))
	for _, record := range cluster.Nodes {
		settings := listNodeSettings(record)
		slices.SortFunc(settings, func(a, b policy.Setting) int { return cmp.Compare(a.Name, b.Name) })
		var description strings.Builder
		fmt.Fprintf(&description, "%+v", record.Layout)
		hasAddresses := false
		for _, item := range settings {
			description.WriteString(" " + item.Name + "=" + formatValue(&item))
			hasAddresses = hasAddresses || isAddress(item)
		}
		for index, name := range record.Names {
			if hasAddresses {
				f.addValue("the index of node "+name+" on its line", strconv.Itoa(index), record.Range)
			}
			f.addValue("node "+name, description.String(), record.Range)
		}
	}
	for index, partition := range cluster.Partitions {
		subject := fmt.Sprintf("partition %s (number %d)", partition.Name, index+1)
		f.addObject(subject, partition.Range, listPartitionSettings(cluster, partition))
		var names []string
		for _, member := range partition.Members {
			names = append(names, member.Names...)
		}
		slices.Sort(names)
		f.addValue("the nodes of "+subject, hostlist.Compress(names), partition.Range)
	}
	counts := map[schema.Scope]int{}
	for _, record := range listRecords(cluster) {
		counts[record.Scope]++
		f.addObject(strings.TrimSpace(fmt.Sprintf("%s line %d %s", record.Scope, counts[record.Scope], record.Name)), record.Range, record.Settings)
	}
	if cluster.LoadedFiles.Has(slurm.DatabaseDump) {
		f.addDatabase(&cluster.Database)
	}
	for _, input := range cluster.Unsupported {
		f.addValue("an unknown part ("+input.Message+")", "present", input.Range)
	}
	return f
}

// addDatabase adds the QOS, associations and users, without the values and the root user that every database has.
func (f *facts) addDatabase(database *slurm.Database) {
	f.addValue("the cluster of the database", database.ClusterName, database.Associations[0].Range)
	for _, qos := range database.QOS {
		f.addObject("QOS "+qos.Name, qos.Range, removeDatabaseDefaults(qos.Name, qos.ListSettings()))
	}
	firstAccounts := map[string]string{}
	for _, association := range database.Associations {
		settings := removeDatabaseDefaults(association.Account, association.ListSettings())
		subject := "account " + association.Account
		switch {
		case isRootMembership(association) && len(settings) == 0:
			continue
		case association.User != "":
			subject = strings.TrimSpace(fmt.Sprintf("user %s in %s %s", association.User, subject, association.Partition))
			firstAccounts[association.User] = cmp.Or(firstAccounts[association.User], association.Account)
		case association.Parent != nil:
			f.addValue("the parent of "+subject, association.Parent.Account, association.Range)
		}
		f.addObject(subject, association.Range, settings)
	}
	for _, original := range database.Users {
		user := *original
		user.AdminLevel = policy.NewOptional(getAdminLevel(original), user.Range)
		user.DefaultAccount = user.DefaultAccount.Or(policy.NewOptional(cmp.Or(firstAccounts[user.Name], slurm.RootAccount), user.Range))
		if user.Name != slurm.RootUser || user.DefaultAccount.Value != slurm.RootAccount || user.DefaultWCKey.IsSet {
			f.addObject("user "+user.Name, user.Range, user.ListSettings())
		}
	}
}

// ListDifferences returns what the daemons would hold differently with changed in place of original. Each has its
// range in original, if it has one. It ignores the layout of the files, and values that only state a default.
func ListDifferences(original, changed *slurm.Cluster) (differences []diag.Related) {
	before, after := listFacts(original), listFacts(changed)
	unset := &fact{value: "unset"}
	for _, subject := range policy.Deduplicate(slices.Concat(before.Names(), after.Names())) {
		if old, current := cmp.Or(before.Get(subject), unset), cmp.Or(after.Get(subject), unset); old.value != current.value {
			differences = append(differences, diag.Related{Range: old.location, Message: fmt.Sprintf("%s from %.200s to %.200s", subject, old.value, current.value)})
		}
	}
	return differences
}
