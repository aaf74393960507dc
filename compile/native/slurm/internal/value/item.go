package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// checkItem logs a fault in an item of Gres, Licenses, BcastExclude or JobSubmitPlugins, whose syntax the catalogue
// does not describe. It returns whether the model keeps the item, which is true for any other list.
func (p Parser) checkItem(entry *schema.Setting, item slurmconf.Span) bool {
	switch entry.Name {
	case setting.SlurmNode.Gres.Name:
		return p.checkGresItem(item)
	case setting.Slurm.Licenses.Name:
		_, count, hasCount := strings.Cut(item.Text, ":")
		return !hasCount || count == "" || scan.StartsWithDigit(count) || p.RefuseValue(entry, item, "has no count after its colon", "write NAME:COUNT")
	case setting.Slurm.BcastExclude.Name:
		return item.Text[0] == '/' || strings.EqualFold(item.Text, "none") || p.RefuseValue(entry, item, "is not an absolute path", "")
	case setting.Slurm.JobSubmitPlugins.Name:
		p.checkSubmitPlugin(item)
	}
	return true
}

var submitPlugins = []string{"all_partitions", "defaults", "logging", "lua", "partition", "pbs", "require_timelimit", "throttle", "tpu"}

// checkSubmitPlugin warns of an item of JobSubmitPlugins that is a likely misspelling of one of Slurm's. It accepts
// other names, since many sites have plugins of their own.
func (p Parser) checkSubmitPlugin(item slurmconf.Span) {
	name := strings.TrimPrefix(item.Text, "job_submit/")
	if closest := diag.FindClosestMatch(name, submitPlugins); closest != "" && !slices.Contains(submitPlugins, name) {
		p.reportForeignPlugin(setting.Slurm.JobSubmitPlugins.Name, item, fmt.Sprintf("did you mean %q?", closest))
	}
}

// reportForeignPlugin warns that plugin, a value of key, does not come with Slurm.
func (p Parser) reportForeignPlugin(key string, plugin slurmconf.Span, help string) {
	p.Report(policy.Applied, diag.Finding{
		Rule: slurmlog.RuleBadValue, Severity: diag.Warning, Range: plugin.Range, Help: help,
		Message: fmt.Sprintf("%.60s is not one of Slurm's plugins for %s; %s does not start unless the site has installed it", plugin.Text, key, p.File.Daemon),
	})
}

// checkWeight reports an item of TRESBillingWeights that is not TRES=NUMBER, with an optional unit. It returns
// whether the item is valid.
func (p Parser) checkWeight(entry *schema.Setting, item slurmconf.Span) bool {
	_, weight, _ := strings.Cut(item.Text, "=")
	digits := strings.TrimRight(weight, scan.Letters)
	_, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	hasValidUnit := len(digits) == len(weight) || strings.IndexAny(weight[len(digits):], "KMGTPkmgtp") == 0
	hasSpace := item.Text[0] == ' ' && strings.Contains(item.Range.Line().Text(), `"`) // extendList reports it in an unquoted value
	return err == nil && hasValidUnit && !hasSpace || p.RefuseValue(entry, item, "is not a weight", "write TRES=NUMBER without spaces, as in CPU=1.0,Mem=0.25G")
}

// checkGresItem returns whether item is a valid GRES of a node, and logs it as ignored if not.
func (p Parser) checkGresItem(item slurmconf.Span) bool {
	_, ok := slurm.ParseGres(item.Text)
	if !ok {
		p.Report(policy.Ignored, diag.Finding{
			Rule: slurmlog.RuleIgnoredValue, Severity: diag.Error, Range: item.Range, Help: "write NAME[:TYPE]:COUNT",
			Message: fmt.Sprintf("the last field of Gres=%.60s starts with a digit and is not a count, so the node lacks this GRES", item.Text),
		})
	}
	return ok
}
