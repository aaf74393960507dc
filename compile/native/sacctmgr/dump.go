// Package sacctmgr reads the output of sacctmgr dump into a slurm.Database, and logs each line that
// sacctmgr load refuses or ignores.
package sacctmgr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/sacctmgr"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const maxAccountDepth = 1000

// reader holds the state of one call of Read.
type reader struct {
	cluster    *slurm.Cluster
	database   *slurm.Database
	log        *policy.StatementLog
	errorCount policy.ErrorCounter
	err        error

	parent       *slurm.Association // nil after a Parent line that names no account
	associations map[associationKey]*slurm.Association
	depths       map[*slurm.Association]int // of each account
	users        map[string]*slurm.UserRecord
	qosRanges    map[string]diag.Range
	keys         optionCache
}

type associationKey struct{ account, user, partition string }

// Read sets cluster.Database from file, the output of sacctmgr dump, adds file to cluster.Files and LoadedFiles, and adds each
// line's status to log. Text that it cannot model goes to cluster.Unsupported. It fails for a second Cluster line or an
// exceeded limit, and then leaves the database partly read.
func Read(cluster *slurm.Cluster, log *policy.StatementLog, file *diag.File) error {
	root := &slurm.Association{Account: slurm.RootAccount}
	capacity := strings.Count(file.Text, "\nUser - ")
	r := reader{
		cluster: cluster, database: &cluster.Database, log: log, parent: root,
		associations: make(map[associationKey]*slurm.Association, capacity),
		depths:       map[*slurm.Association]int{},
		users:        make(map[string]*slurm.UserRecord, capacity),
		qosRanges:    map[string]diag.Range{},
		keys:         optionCache{},
	}
	cluster.LoadedFiles |= slurm.DatabaseDump
	cluster.Files = append(cluster.Files, file)
	r.associations[associationKey{account: slurm.RootAccount}] = root
	r.database.Associations = []*slurm.Association{root}
	var options []sacctmgr.Option
	for line := range slurmconf.Lines(file) {
		if err := cmp.Or(r.err, r.errorCount.CheckLimit(line.Range)); err != nil {
			return err
		}
		entryCount := len(*log)
		line = r.checkQuotes(line)
		if record, ok := sacctmgr.ParseRecord(line, options[:0]); ok {
			r.readRecord(record)
			options = record.Options
		} else {
			r.reportStrayLine(line.Trim())
		}
		if len(*log) == entryCount {
			log.ExtendApplied(line.Range)
		}
	}
	root.Range = root.Range.Or(file.FullRange().Trim().Line())
	CheckHasQOS(cluster)
	return r.err
}

// MissingQOSMessage is the message that CheckHasQOS adds.
const MissingQOSMessage = "the dump has no QOS lines, so the limits of each QOS are unknown"

// CheckHasQOS adds to cluster.Unsupported if AccountingStorageEnforce is set and the database, which must have its root
// association, has no QOS. sacctmgr dump lists QOS since 25.05.
func CheckHasQOS(cluster *slurm.Cluster) {
	if database := &cluster.Database; len(database.QOS) == 0 && setting.Slurm.AccountingStorageEnforce.IsSet(cluster.Parameters) {
		cluster.Unsupported = append(cluster.Unsupported, diag.Related{Range: database.Associations[0].Range, Message: MissingQOSMessage})
	}
}

// checkQuotes reports a quote that is not closed, and a quoted "#", which sacctmgr load takes for a comment. It
// returns line with that "#" and the text after it restored.
func (r *reader) checkQuotes(line slurmconf.Span) slurmconf.Span {
	whole, isRestored := sacctmgr.RestoreQuotedText(line)
	switch {
	case sacctmgr.HasUnclosedQuote(whole):
		r.refuse(diag.Finding{Rule: slurmlog.RuleSyntax, Range: whole.Trim().Range, Message: "a quote is not closed", Help: "close it on the same line"})
	case isRestored:
		r.report(policy.Misread, diag.Finding{
			Rule: slurmlog.RuleSyntax, Severity: diag.Warning, Range: whole.Slice(len(line.Text), len(line.Text)+1).Range,
			Message: `sacctmgr load reads "#" as a comment even between quotes, so it cannot restore this dump`, Help: `write "\#", or change the text in the database`,
		})
	}
	return whole
}

// readRecord reads one line according to its entity, and refuses an unknown entity.
func (r *reader) readRecord(record sacctmgr.Record) {
	switch strings.ToLower(record.Entity.Text) {
	case "qos":
		r.readQOS(record)
	case "cluster", "machine":
		r.readCluster(record)
	case "parent":
		r.readParent(record)
	case "account", "project":
		r.readAccount(record)
	case "user":
		r.readUser(record)
	default:
		r.refuse(diag.Finding{
			Rule: slurmlog.RuleUnknownKey, Range: record.Entity.Range, Message: fmt.Sprintf("%.40q is not an entity of a dump", record.Entity.Text),
			Help: "start the line with QOS, Cluster, Parent, Account or User",
		})
	}
}

// reportStrayLine reports a line that is not a record. sacctmgr load skips it unless it has a hyphen.
func (r *reader) reportStrayLine(line slurmconf.Span) {
	finding := diag.Finding{
		Rule: slurmlog.RuleSyntax, Range: line.Range, Message: fmt.Sprintf("%.40q is not of the form Entity - 'name'", line.Text),
		Help: `start a comment with "#", and end a continued line with "\"`,
	}
	if strings.Contains(line.Text, "-") {
		r.refuse(finding)
		return
	}
	finding.Severity = diag.Warning
	finding.Message += ", so sacctmgr load skips the line"
	r.report(policy.Ignored, finding)
}

// report adds finding to the statement log with status, and counts it towards the limit on errors.
func (r *reader) report(status policy.StatementStatus, finding diag.Finding) {
	r.errorCount.Record(status, &finding)
	r.log.Add(status, finding)
}

// refuse logs text at which sacctmgr load fails, and which the model therefore lacks. It also adds the text to
// Cluster.Unsupported.
func (r *reader) refuse(finding diag.Finding) {
	r.addUnsupported(finding.Range, finding.Message)
	finding.Message += ", so sacctmgr load fails"
	r.report(policy.Refused, finding)
}

// addUnsupported adds to Cluster.Unsupported, which makes every verdict unknown.
func (r *reader) addUnsupported(location diag.Range, message string) {
	r.cluster.Unsupported = append(r.cluster.Unsupported, diag.Related{Range: location, Message: message})
}

// readQOS adds a QOS to the database, and refuses a second definition of it.
func (r *reader) readQOS(record sacctmgr.Record) {
	qos := &slurm.QOSRecord{Name: strings.ToLower(record.Name.Text), Range: record.Name.Range}
	if earlier, isDefined := r.qosRanges[qos.Name]; isDefined {
		r.refuse(diag.Finding{
			Rule: slurmlog.RuleDuplicate, Range: qos.Range, Message: fmt.Sprintf("QOS %s is defined twice", qos.Name), Help: "merge the two lines",
			Related: []diag.Related{{Range: earlier, Message: "the first definition"}},
		})
		return
	}
	r.qosRanges[qos.Name] = qos.Range
	r.database.QOS = append(r.database.QOS, qos)
	r.readOptions(record, newQOSTarget(qos))
}

// readCluster sets the cluster's name, and applies the line's options to the root association. A second Cluster line
// sets r.err.
func (r *reader) readCluster(record sacctmgr.Record) {
	root := r.database.Associations[0]
	if r.database.ClusterName != "" {
		r.err = fmt.Errorf("%s: a dump describes one cluster, and this is a second Cluster line", record.Name.Range)
		return
	}
	r.database.ClusterName = strings.ToLower(record.Name.Text)
	root.Range = record.Name.Range
	r.readOptions(record, newAssociationTarget(root, nil))
}

// readParent selects the account that the following Account and User lines belong to. An undefined account is
// refused, and those lines then add no association.
func (r *reader) readParent(record sacctmgr.Record) {
	name := strings.ToLower(record.Name.Text)
	r.parent = r.associations[associationKey{account: name}]
	if r.parent == nil {
		r.refuse(diag.Finding{
			Rule: slurmlog.RuleUndefinedName, Range: record.Name.Range, Message: fmt.Sprintf("no earlier Account line defines the parent %.60s", name),
			Help: "define the account before its Parent line",
		})
	}
}

// readAccount adds an account under the current parent. Nesting deeper than maxAccountDepth sets r.err.
func (r *reader) readAccount(record sacctmgr.Record) {
	account := &slurm.Association{Account: strings.ToLower(record.Name.Text), Parent: r.parent, Range: record.Name.Range}
	r.readOptions(record, newAssociationTarget(account, nil))
	account.Partition = ""
	r.depths[account] = r.depths[r.parent] + 1
	if r.depths[account] > maxAccountDepth {
		r.err = fmt.Errorf("%s: %w", account.Range, diag.NewLimitError("accounts may be nested at most %d deep", maxAccountDepth))
	}
	r.addAssociation(account, "account "+account.Account)
}

// readUser adds a user at its first mention, and its association with the current parent account.
func (r *reader) readUser(record sacctmgr.Record) {
	name := record.Name.Text
	user := r.users[name]
	if user == nil {
		user = &slurm.UserRecord{Name: name, Range: record.Name.Range}
		r.users[name] = user
		r.database.Users = append(r.database.Users, user)
	}
	association := &slurm.Association{User: name, Parent: r.parent, Range: record.Name.Range}
	r.readOptions(record, newAssociationTarget(association, user))
	if r.parent != nil {
		association.Account = r.parent.Account
		r.addAssociation(association, "this association of user "+name)
	}
}

// addAssociation adds an association that has a parent and is new. sacctmgr load ignores a second definition. That
// is logged, with subject as its description.
func (r *reader) addAssociation(association *slurm.Association, subject string) {
	key := associationKey{account: association.Account, user: association.User, partition: association.Partition}
	earlier := r.associations[key]
	switch {
	case earlier != nil:
		r.report(policy.Ignored, diag.Finding{
			Rule: slurmlog.RuleDuplicate, Severity: diag.Warning, Range: association.Range, Help: "merge the two lines",
			Message: subject + " is defined twice, and sacctmgr load ignores the second line",
			Related: slices.DeleteFunc([]diag.Related{{Range: earlier.Range, Message: "the first definition"}}, func(first diag.Related) bool { return !first.Range.IsValid() }),
		})
	case association.Parent != nil:
		r.associations[key] = association
		r.database.Associations = append(r.database.Associations, association)
	}
}
