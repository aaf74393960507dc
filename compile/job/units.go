package job

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// minPlausibleMegabytes is the size below which a number without a unit is taken to be a mistake.
const minPlausibleMegabytes = 32

// logMissingUnit logs a size without a unit that is below minPlausibleMegabytes, and a walltime, cput or pcput that was
// probably meant as hours. text is the value of resource as written.
func (p *parser) logMissingUnit(resource policy.Setting, text string) {
	finding := diag.Finding{Rule: RuleMissingUnit, Range: resource.Range}
	switch value := resource.Value.(type) {
	case policy.Size:
		if !scan.IsDigits(text) || value.Count == 0 || value.MB() >= minPlausibleMegabytes {
			return
		}
		finding.Message = fmt.Sprintf("%s=%s is %s", resource.Name, text, diag.FormatCount(int(value.Count), "byte"))
		finding.Help = fmt.Sprintf("give a unit: %skb, %[1]smb or %[1]sgb", text)
	case policy.Duration:
		intended, isProbable := torque.ParseAsHours(text)
		if !isProbable || !slices.Contains([]string{"walltime", "cput", "pcput"}, resource.Name) {
			return
		}
		finding.Message = fmt.Sprintf("%s=%s is %s", resource.Name, text, value.FormatPolicySyntax())
		finding.Help = fmt.Sprintf("write %s for hours, or %s if this is meant", intended, value)
	default:
		return
	}
	p.log.Add(policy.Applied, finding)
}
