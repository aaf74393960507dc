package slurm

import (
	"cmp"
	_ "embed" // for the scripts
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

//go:embed sacctmgr_functions.sh
var accountingFunctions string

//go:embed qos_ownership.sh
var ownershipFunction string

//go:embed enrol.sh
var enrolmentScript string

const enrolmentUsage = `#
# usage: sh sacctmgr.sh [USER...]
#
# Updates Slurm's database to match the policy, and enrols the users: one without an association
# cannot submit. Run it as root once slurmdbd is up, and again when the policy or the users change.
# Name the users that "getent passwd" does not list, and the system accounts that must submit jobs.
# It changes only this cluster's associations and the objects that it created, and is idempotent.
`

// clearedValues has the arguments that clear each value which keys of the policy can set. Others are left to the admin.
type clearedValues struct{ qos, account, user []string }

// newClearedValues returns the sacctmgr arguments, such as "GrpJobs=-1", that reset each value which a policy can set on a QOS,
// an account or a user. isSlurmOnly adds those that only a policy without Torque can state.
func newClearedValues(isSlurmOnly bool) clearedValues {
	usage := "cpu=-1"
	size := "cpu=-1,mem=-1"
	if isSlurmOnly {
		size += ",node=-1,gres/gpu=-1"
		usage = size
	}
	shared := []string{"GrpJobs=-1", "GrpSubmitJobs=-1", "GrpJobsAccrue=-1", "GrpTRES=" + usage, "GrpTRESRunMins=cpu=-1", "MaxWallDurationPerJob=-1"}
	cleared := clearedValues{
		qos:  append([]string{"Priority=0", "MaxJobsPerUser=-1", "MaxSubmitJobsPerUser=-1", "MaxTRESPerUser=" + usage, "MaxTRESPerJob=" + size, "MinTRESPerJob=" + size}, shared...),
		user: append([]string{"Fairshare=parent"}, shared...),
	}
	cleared.account = cleared.user
	if isSlurmOnly {
		cleared.user = append([]string{"MaxTRESPerJob=" + size}, cleared.user...)
		cleared.account = append([]string{"MaxJobs=-1", "MaxSubmitJobs=-1"}, cleared.user...)
	}
	return cleared
}

// formatAccountingScript returns sacctmgr.sh, or "" if the site needs no database.
func formatAccountingScript(site *slurm.Deployment) string {
	switch {
	case site.Database != nil:
		return formatDatabaseScript(site.Database)
	case site.Accounting.Enforced:
		return formatEnrolmentScript(&site.Accounting)
	}
	return ""
}

// formatEnrolmentScript returns the sacctmgr.sh that creates the QOS and accounts, and an association for every user of
// the host. It sets every value that a policy can state and clears those that this one does not, so repeated runs
// converge.
func formatEnrolmentScript(accounting *slurm.Accounting) string {
	var text strings.Builder
	cleared := newClearedValues(accounting.IsSlurmOnly)
	text.WriteString(emit.Shebang + emit.Header + enrolmentUsage + accountingFunctions + "\n" + ownershipFunction)
	fmt.Fprintf(&text, "\ncluster=%s\ncheck_qos_ownership", quoteForShell(accounting.Cluster))
	for _, qos := range accounting.QOS {
		text.WriteString(" " + qos.Name)
	}
	text.WriteString("\nrun_sacctmgr add cluster \"$cluster\"\n[ \"$status\" = 0 ] || exit 1\n\n")
	for _, qos := range accounting.QOS {
		fmt.Fprintf(&text, "create_qos %s '%s' \"Description=qpolicy:$cluster\"\n", qos.Name, strings.Join(qos.Preempt.Value, ","))
	}
	for _, qos := range accounting.QOS {
		fmt.Fprintf(&text, "run_sacctmgr modify qos where names=%s set %s\n", qos.Name, strings.Join(listArguments(qos.ListSettings(), cleared.qos), " "))
	}
	text.WriteString("\n# kind, name (* for all others), account, default project, priority, QOS, default QOS, and what sacctmgr sets\n")
	text.WriteString("print_members() {\n\tcat <<'END'\n" + formatCredentialTable(accounting, cleared) + "END\n}\n\n")
	text.WriteString(strings.NewReplacer("GROUP_PREFIX", slurm.GroupPrefix, "NUMBER_PREFIX", slurm.NumberedGroupPrefix).Replace(enrolmentScript))
	return text.String()
}

// listArguments returns settings as NAME=VALUE arguments of sacctmgr. cleared has arguments that reset values, such as
// "GrpJobs=-1": each is appended unless settings has its name. For a list of TRES that settings has, only the missing items are
// appended, to that list.
func listArguments(settings policy.Settings, cleared []string) []string {
	arguments := make([]string, len(settings))
	for i, setting := range settings {
		arguments[i] = setting.Name + "=" + setting.Value.String()
	}
	for _, argument := range cleared {
		name, items, _ := strings.Cut(argument, "=")
		i := slices.IndexFunc(settings, func(setting policy.Setting) bool { return setting.Name == name })
		if i < 0 {
			arguments = append(arguments, argument)
			continue
		}
		for item := range strings.SplitSeq(items, ",") {
			if tres, _, isTRES := strings.Cut(item, "="); isTRES && !strings.Contains(","+settings[i].Value.String(), ","+tres+"=") {
				arguments[i] += "," + item
			}
		}
	}
	return arguments
}

// formatCredentialTable returns the rows that enrol.sh reads: the common QOS, each account, group and user with its limits,
// parent and members, and each admin level. cleared resets the limits that a credential lacks. It omits a credential whose name
// is empty, is "*", or has white space or a control character.
func formatCredentialTable(accounting *slurm.Accounting, cleared clearedValues) string {
	var text strings.Builder
	writeRows := func(kind string, clearedArguments []string, list ...*slurm.Credential) {
		for _, credential := range list {
			name := credential.Name
			if name == policy.Default {
				name = "*"
			} else if name == "*" || name == "" || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
				continue // not a valid user or group name
			}
			if credential.Parent != "" {
				fmt.Fprintln(&text, "parent", credential.Account, credential.Parent)
			}
			if credential.Members.IsSet {
				fmt.Fprintln(&text, strings.Join(append([]string{"only", credential.Account}, credential.Members.Value...), " "))
			}
			fmt.Fprintln(&text, kind, name, cmp.Or(credential.Account, "-"), cmp.Or(credential.Project, "-"), credential.Priority,
				cmp.Or(strings.Join(credential.QOS.Allowed, ","), "-"), cmp.Or(credential.QOS.Default, "-"),
				strings.Join(listArguments(credential.Values.ListSettings(), clearedArguments), " "))
		}
	}
	fmt.Fprintln(&text, "all * - - 0", strings.Join(accounting.CommonQOS.Allowed, ","), accounting.CommonQOS.Default)
	writeRows("project", cleared.account, append(slices.Clone(accounting.Projects), &accounting.NoProject)...)
	writeRows("group", cleared.user, append(slices.Clone(accounting.Groups), &accounting.DefaultGroup)...)
	writeRows("user", cleared.user, append(slices.Clone(accounting.Users), &accounting.DefaultUser)...)
	for _, user := range accounting.Operators {
		fmt.Fprintln(&text, "level", user, "Operator")
	}
	for _, user := range accounting.Admins {
		fmt.Fprintln(&text, "level", user, "Administrator")
	}
	return text.String()
}
