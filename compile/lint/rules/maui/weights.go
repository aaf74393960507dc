package maui

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// weightKey is the key of a priority weight or cap.
type weightKey = setting.Key[policy.Int]

// priorityTerm is a component or subcomponent of the priority sum: its weight and its cap.
type priorityTerm struct{ weight, limit weightKey }

// The components of the priority sum that ordinary jobs differ in.
var (
	credentialComponent = priorityTerm{weight: setting.Maui.CredWeight, limit: setting.Maui.CredCap}
	fairshareComponent  = priorityTerm{weight: setting.Maui.FSWeight, limit: setting.Maui.FSCap}
	resourceComponent   = priorityTerm{weight: setting.Maui.ResWeight, limit: setting.Maui.ResCap}
	serviceComponent    = priorityTerm{weight: setting.Maui.ServiceWeight, limit: setting.Maui.ServiceWCap}
)

// credentialTerms gives the subcomponent for the PRIORITY of each kind of credential.
var credentialTerms = [maui.CredentialKindCount]priorityTerm{
	maui.User:    {weight: setting.Maui.UserWeight, limit: setting.Maui.UserCap},
	maui.Group:   {weight: setting.Maui.GroupWeight, limit: setting.Maui.GroupCap},
	maui.Account: {weight: setting.Maui.AccountWeight, limit: setting.Maui.AccountCap},
	maui.QOS:     {weight: setting.Maui.QOSWeight, limit: setting.Maui.QOSCap},
	maui.Class:   {weight: setting.Maui.ClassWeight, limit: setting.Maui.ClassCap},
}

// fairshareTerms gives the subcomponent for the FSTARGET of each kind of credential.
var fairshareTerms = [maui.CredentialKindCount]priorityTerm{
	maui.User:    {weight: setting.Maui.FSUserWeight, limit: setting.Maui.FSUserCap},
	maui.Group:   {weight: setting.Maui.FSGroupWeight, limit: setting.Maui.FSGroupCap},
	maui.Account: {weight: setting.Maui.FSAccountWeight, limit: setting.Maui.FSAccountCap},
	maui.QOS:     {weight: setting.Maui.FSQOSWeight, limit: setting.Maui.FSQOSCap},
	maui.Class:   {weight: setting.Maui.FSClassWeight, limit: setting.Maui.FSClassCap},
}

// componentWeights lists each component weight with the subcomponent weights that it multiplies.
var componentWeights = []struct {
	weight     weightKey
	subweights []weightKey
}{
	{weight: setting.Maui.CredWeight, subweights: []weightKey{
		setting.Maui.UserWeight, setting.Maui.GroupWeight, setting.Maui.AccountWeight, setting.Maui.QOSWeight, setting.Maui.ClassWeight,
	}},
	{weight: setting.Maui.FSWeight, subweights: []weightKey{
		setting.Maui.FSUserWeight, setting.Maui.FSGroupWeight, setting.Maui.FSAccountWeight, setting.Maui.FSQOSWeight, setting.Maui.FSClassWeight,
	}},
	{weight: setting.Maui.ResWeight, subweights: []weightKey{
		setting.Maui.NodeWeight, setting.Maui.ProcWeight, setting.Maui.MemWeight, setting.Maui.SwapWeight,
		setting.Maui.DiskWeight, setting.Maui.PSWeight, setting.Maui.PEWeight, setting.Maui.WalltimeWeight,
	}},
	{weight: setting.Maui.ServiceWeight, subweights: []weightKey{
		setting.Maui.QueueTimeWeight, setting.Maui.XFactorWeight, setting.Maui.BypassWeight, setting.Maui.SPViolationWeight,
	}},
	{weight: setting.Maui.TargetWeight, subweights: []weightKey{setting.Maui.TargetQueueTimeWeight, setting.Maui.TargetXFactorWeight}},
}

// scaleSpread returns the priority points that spread, a difference between two jobs in the term's input, is worth after the
// term's cap and weight.
func (t priorityTerm) scaleSpread(spread float64, parameters policy.Settings) float64 {
	if limit := t.limit.Get(parameters); limit > 0 {
		spread = min(spread, float64(limit))
	}
	return spread * math.Abs(float64(t.weight.Get(parameters)))
}
