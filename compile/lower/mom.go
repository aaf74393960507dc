package lower

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// defaultStatusUpdateTime is the $status_update_time of a pbs_mom whose configuration sets none.
const defaultStatusUpdateTime = 45 * policy.Second

// lowerCommonMOM sets cluster.MOM from the top-level mom block, which applies to the hosts that have none of their own. If it
// is not empty, it marks the MOM component as loaded.
func (l *lowerer) lowerCommonMOM() {
	l.cluster.MOM = l.lowerMOM(&l.intent.MOM)
	l.commonMOMKey = policy.FormatMOMKey(l.cluster.MOM)
	if len(l.cluster.MOM) > 0 {
		l.cluster.LoadedComponents |= policy.MOMComponent
	}
}

// lowerNodeMOM returns the configuration of hosts with the given hardware, which is unset if it is the common one. The result is cached by
// hardware.
func (l *lowerer) lowerNodeMOM(hardware *policy.Hardware, location diag.Range) policy.Optional[policy.Settings] {
	config, isCached := l.momByHardware[hardware]
	if !isCached {
		if settings := l.lowerMOM(&hardware.MOM); policy.FormatMOMKey(settings) != l.commonMOMKey {
			config = policy.NewOptional(settings, location)
		}
		l.momByHardware[hardware] = config
	}
	return config
}

// lowerMOM returns the pbs_mom directives of a mom block, with $pbsserver derived from the cluster's server, or nil for an
// empty block. It reports the directives that the Torque release lacks. It derives no $pbsserver if the block has pbsserver or
// clienthost, even as none.
func (l *lowerer) lowerMOM(config *policy.MOMIntent) policy.Settings {
	if config.IsEmpty() {
		return nil
	}
	var settings policy.Settings
	if server := l.intent.Site.Server; server.IsSet && !policy.HasRawSetting(config.Settings, setting.MOM.Pbsserver.Name, setting.MOM.Clienthost.Name) {
		setDerived(&settings, setting.MOM.Pbsserver, policy.List{string(server.Value)}, server.Range, "")
	}
	for _, raw := range config.Settings {
		if raw.Value != nil {
			settings.Set(raw.Setting)
		}
	}
	if config.HealthCheck.Script.IsSet {
		l.lowerHealthCheck(&settings, config)
	}
	if !l.isSlurmOnly {
		l.checkTorqueAttributes(schema.MOM, settings, "")
	}
	return settings
}

// lowerHealthCheck adds $node_check_script and $node_check_interval to settings, and enables $down_on_error unless config sets it. The
// interval is rounded down to whole status updates, and one that is shorter is an error.
func (l *lowerer) lowerHealthCheck(settings *policy.Settings, config *policy.MOMIntent) {
	check := config.HealthCheck
	keys := &setting.MOM
	for _, s := range *settings {
		if slices.Contains([]string{keys.NodeCheckScript.Name, keys.NodeCheckInterval.Name}, s.Name) {
			l.ReportConflict(errorlist.RuleConflict, s.Range, diag.Related{Range: check.Script.Range, Message: "derived from this"},
				"change health_check, or clear it with health_check = none", "health_check already sets %s", s.Name)
		}
	}
	setOptional(settings, keys.NodeCheckScript, check.Script)
	updateTime := defaultStatusUpdateTime
	if seconds, isSet := keys.StatusUpdateTime.Lookup(*settings); isSet && seconds > 0 {
		updateTime = policy.Duration(seconds)
	}
	updateCount := policy.Duration(1)
	if check.Interval.IsSet {
		updateCount = check.Interval.Value / updateTime
	}
	if updateCount == 0 {
		l.ReportError(errorlist.RuleConflict, check.Interval.Range, "lower status_update_time, which is in seconds",
			"pbs_mom runs the health check only with a status update, which is every %s", updateTime.FormatPolicySyntax())
	}
	interval := fmt.Sprint(int64(updateCount))
	if check.OnJobStart.Value {
		interval += ",jobstart"
	}
	if check.OnJobEnd.Value {
		interval += ",jobend"
	}
	setDerived(settings, keys.NodeCheckInterval, policy.Text(interval), check.Interval.Range.Or(check.Script.Range),
		"counted in status updates: every "+(updateCount*updateTime).FormatPolicySyntax())
	if !policy.HasRawSetting(config.Settings, keys.DownOnError.Name) {
		setDerived(settings, keys.DownOnError, true, check.Script.Range, "else a node that fails the check still gets jobs")
	}
}
