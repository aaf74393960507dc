package importer

import (
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
)

// removeSecretSettings deletes from the site's cluster each setting whose value contains a secret, and adds it to the statement
// log as unsupported, so that the policy lists it as not carried. A placeholder in its value would be deployed as if it were
// real.
func removeSecretSettings(site *compile.Site) {
	cluster := site.Cluster
	lists := []*policy.Settings{&cluster.Server, &cluster.MOM, &cluster.Maui.Parameters}
	for _, queue := range cluster.Queues.All() {
		lists = append(lists, &queue.Settings)
	}
	for _, node := range cluster.Nodes.All() {
		lists = append(lists, &node.Settings, &node.MOM.Value)
	}
	for _, section := range cluster.Maui.Sections.All() {
		lists = append(lists, &section.Settings)
	}
	for _, settings := range lists {
		var kept policy.Settings
		for _, setting := range *settings {
			if secret.Contains(setting.Value.String()) {
				site.StatementLog.Add(policy.Unsupported, diag.Finding{Range: setting.Range, Message: "its value contains a secret"})
			} else {
				kept = append(kept, setting)
			}
		}
		if len(kept) < len(*settings) {
			*settings = kept
		}
	}
}
