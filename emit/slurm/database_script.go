package slurm

import (
	"cmp"
	_ "embed" // for database_functions.sh
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

//go:embed database_functions.sh
var databaseFunctions string

const databaseUsage = `#
# usage: sh sacctmgr.sh [--shared]
#
# Updates Slurm's database to match the policy: it sets or clears every limit of the QOS and the accounts
# that the policy declares, and leaves those accounts with exactly their members. Run it as root once
# slurmdbd is up, and again when the policy changes. It is idempotent.
`

// maxBatchSize is the number of users in one call of sacctmgr.
const maxBatchSize = 200

// formatDatabaseScript returns the sacctmgr.sh that makes Slurm's database match the QOS, accounts and members that a
// policy lists.
func formatDatabaseScript(database *slurm.Database) string {
	var text strings.Builder
	text.WriteString(emit.Shebang + emit.Header + databaseUsage + accountingFunctions + "\n" + databaseFunctions)
	text.WriteString("\nprint_associations() {\n\tcat <<'END'\n")
	for _, association := range database.Associations {
		fmt.Fprintf(&text, "%s|%s|%s|%s\n", association.User, association.Account, association.Partition, findDefaultQOS(association))
	}
	text.WriteString("END\n}\n\napply_policy() {\n\tread_database\n\tclear_default_qos\n")
	script := databaseScript{text: &text, clusterOption: "cluster=" + database.ClusterName}
	script.writeQOS(database.QOS)
	script.writeAssociations(database.Associations)
	script.writeOtherSettings(database.Associations)
	script.writeUsers(database.Users)
	fmt.Fprintf(&text, `}

cluster=%s
check_other_clusters "$@"
run_sacctmgr add cluster "$cluster"
[ "$status" = 0 ] || exit 1
# slurmdbd refuses a list of QOS that lacks the default of an association below, which a later command may change.
apply_policy 2>/dev/null
if [ "$status" != 0 ]; then
	status=0
	apply_policy
fi
[ "$status" != 0 ] || remove_other_members
exit_with_status
`, quoteForShell(database.ClusterName))
	return text.String()
}

// findDefaultQOS returns the default QOS that an association has or inherits, or "".
func findDefaultQOS(association *slurm.Association) string {
	for ; association != nil; association = association.Parent {
		if association.DefaultQOS.IsSet {
			return association.DefaultQOS.Value
		}
	}
	return ""
}

// databaseScript writes the commands of apply_policy.
type databaseScript struct {
	text          *strings.Builder
	clusterOption string
}

// writeCommand writes words, quoted for the shell, as one line of the script.
func (s databaseScript) writeCommand(words ...string) {
	s.text.WriteString("\t" + qsub.Join(words...) + "\n")
}

// writeModification writes a sacctmgr command that sets values on the records of an entity, such as "qos", that
// meet conditions.
func (s databaseScript) writeModification(entity string, conditions, values []string) {
	s.writeCommand(slices.Concat([]string{"run_sacctmgr", "modify", entity, "where"}, conditions, []string{"set"}, values)...)
}

// listClearedValues returns the sacctmgr arguments in others, followed by those that reset each of fields, except Preempt, QOS
// and DefaultQOS, to its default.
func listClearedValues(fields []slurm.Field, others ...string) []string {
	for _, field := range fields {
		_, isTRES := field.Value.(*slurm.TRES)
		switch {
		case isTRES:
			others = append(others, field.Name+"=others=-1")
		case field.Name == "PreemptMode":
			others = append(others, "PreemptMode=cluster")
		case !slices.Contains([]string{"Preempt", "QOS", "DefaultQOS"}, field.Name):
			others = append(others, field.Name+"=-1")
		}
	}
	return others
}

// newerQOSLimits are the options that sacctmgr 22.05 refuses.
var newerQOSLimits = []string{"MaxTRESRunMinsPerUser", "MaxTRESRunMinsPerAccount"}

// writeQOS writes the commands that create each QOS, set its values and clear all those that it lacks.
func (s databaseScript) writeQOS(records []*slurm.QOSRecord) {
	for _, qos := range records {
		s.writeCommand("create_qos", qos.Name, strings.Join(qos.Preempt.Value, ","))
	}
	for _, qos := range records {
		fields := slices.DeleteFunc(qos.ListFields(), func(field slurm.Field) bool { return slices.Contains(newerQOSLimits, field.Name) })
		cleared := listClearedValues(fields, "GraceTime=-1", "PreemptExemptTime=-1", "UsageThreshold=-1")
		s.writeModification("qos", []string{"names=" + qos.Name}, listArguments(qos.ListSettings(), cleared))
	}
	for _, limit := range newerQOSLimits {
		var names []string
		for _, qos := range records {
			if !qos.ListSettings().Has(limit) {
				names = append(names, qos.Name)
			}
		}
		if names != nil {
			s.writeCommand("clear_newer_limit", strings.Join(names, ","), limit)
		}
	}
}

// writeAssociations writes the commands that create each account and set its limits, and then those for its members, in
// batches with equal values.
func (s databaseScript) writeAssociations(associations []*slurm.Association) {
	type batchKey struct{ account, partition, values string }
	var batches nameBatches[batchKey]
	valuesByKey := map[batchKey][]string{}
	for _, association := range associations {
		clearedQOS := "QOS=" // the list of the parent
		if association.Parent == nil {
			clearedQOS = "QOS=normal"
		}
		settings := slices.DeleteFunc(association.ListSettings(), func(setting policy.Setting) bool { return !isModifiable(association, setting.Name) })
		cleared := listClearedValues(association.ListFields(), clearedQOS)
		if findDefaultQOS(association) != "" { // clear_default_qos has the others
			cleared = append(cleared, "DefaultQOS=-1")
		}
		values := listArguments(settings, cleared)
		if association.User != "" {
			key := batchKey{account: association.Account, partition: association.Partition, values: strings.Join(values, "\n")}
			valuesByKey[key] = values
			batches.add(key, association.User)
			continue
		}
		if association.Parent != nil {
			s.writeCommand("create_account", association.Account, association.Parent.Account)
		}
		s.writeModification("account", []string{"names=" + association.Account, s.clusterOption}, values)
	}
	for key, users := range batches.iterateBatches() {
		s.writeCommand(append([]string{"create_members", key.account, key.partition}, users...)...)
		conditions := []string{"names=" + strings.Join(users, ","), s.clusterOption, "account=" + key.account, "partition=" + cmp.Or(key.partition, `""`)}
		s.writeModification("user", conditions, valuesByKey[key])
	}
}

// isModifiable reports whether "sacctmgr modify" can set the named option on association. "sacctmgr load" accepts each
// option on any line.
func isModifiable(association *slurm.Association, name string) bool {
	switch name {
	case "Description", "Organization":
		return association.User == ""
	case "Coordinator", "WCKeys", "Classification":
		return false
	}
	return true
}

// writeOtherSettings writes the commands for the options that "sacctmgr modify" cannot set on an association: a user's
// Coordinator and WCKeys, and the cluster's Classification. It ignores them on any other association.
func (s databaseScript) writeOtherSettings(associations []*slurm.Association) {
	for _, association := range associations {
		for _, setting := range association.OtherSettings {
			switch value, isUser := setting.Value.String(), association.User != ""; {
			case setting.Name == "Coordinator" && isUser:
				s.writeCommand("run_sacctmgr", "add", "coordinator", "names="+association.User, "account="+value)
			case setting.Name == "WCKeys" && isUser:
				s.writeCommand("run_sacctmgr", "add", "user", "names="+association.User, s.clusterOption, "wckeys="+value)
			case setting.Name == "Classification" && association.Parent == nil:
				s.writeModification("cluster", []string{s.clusterOption}, []string{"Classification=" + value})
			}
		}
	}
}

// writeUsers writes the commands that set the values which all associations of a user share. It resets AdminLevel where
// that is not set.
func (s databaseScript) writeUsers(users []*slurm.UserRecord) {
	var batches nameBatches[[2]string]
	for _, user := range users {
		for _, setting := range user.ListSettings() {
			batches.add([2]string{setting.Name, setting.Value.String()}, user.Name)
		}
		if !user.AdminLevel.IsSet {
			batches.add([2]string{"AdminLevel", "None"}, user.Name)
		}
	}
	for setting, users := range batches.iterateBatches() {
		conditions := []string{"names=" + strings.Join(users, ",")}
		if setting[0] != "AdminLevel" { // which applies to every cluster
			conditions = append(conditions, s.clusterOption)
		}
		s.writeModification("user", conditions, []string{setting[0] + "=" + setting[1]})
	}
}

// nameBatches groups names by a key, in the order in which the keys were added.
type nameBatches[K comparable] struct {
	keys  []K
	names map[K][]string
}

func (b *nameBatches[K]) add(key K, name string) {
	if b.names == nil {
		b.names = map[K][]string{}
	}
	if b.names[key] == nil {
		b.keys = append(b.keys, key)
	}
	b.names[key] = append(b.names[key], name)
}

// iterateBatches yields each key with at most maxBatchSize of its names at a time.
func (b *nameBatches[K]) iterateBatches() iter.Seq2[K, []string] {
	return func(yield func(K, []string) bool) {
		for _, key := range b.keys {
			for names := range slices.Chunk(b.names[key], maxBatchSize) {
				if !yield(key, names) {
					return
				}
			}
		}
	}
}
