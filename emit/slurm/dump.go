package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// formatDump returns a database in the format of sacctmgr dump, or "" if it is nil. database.Associations must start with the
// root.
func formatDump(database *slurm.Database) string {
	if database == nil {
		return ""
	}
	var text strings.Builder
	writeRecord := func(kind, name string, settings policy.Settings) {
		fmt.Fprintf(&text, "%s - '%s'", kind, name)
		for _, setting := range settings {
			value := strings.ReplaceAll(setting.Value.String(), "#", `\#`)
			if strings.Contains(value, "'") {
				value = `"` + value + `"`
			} else if !scan.IsDigits(value) {
				value = "'" + value + "'"
			}
			text.WriteString(":" + setting.Name + "=" + value)
		}
		text.WriteString("\n")
	}
	text.WriteString(emit.Header)
	for _, qos := range database.QOS {
		writeRecord("QOS", qos.Name, qos.ListSettings())
	}
	users := map[string]*slurm.UserRecord{}
	for _, user := range database.Users {
		users[user.Name] = user
	}
	var parent *slurm.Association
	for _, association := range database.Associations {
		if association.Parent != parent {
			parent = association.Parent
			writeRecord("Parent", parent.Account, nil)
		}
		settings := association.ListSettings()
		switch {
		case parent == nil:
			writeRecord("Cluster", database.ClusterName, settings)
		case association.User == "":
			writeRecord("Account", association.Account, settings)
		default:
			var partition policy.Settings
			if association.Partition != "" {
				partition.Set(policy.Setting{Name: "Partition", Value: policy.Text(association.Partition)})
			}
			writeRecord("User", association.User, slices.Concat(partition, users[association.User].ListSettings(), settings))
		}
	}
	return text.String()
}
