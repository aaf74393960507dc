package consistency

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// checkReservation reports undefined hosts, and missing or conflicting keys for a reservation's size, times and access
// list.
func (c *Checker) checkReservation(r *policy.Reservation) {
	c.CheckHostsExist(r.Hosts)
	c.checkReservationDates(r)
	hostsRange := r.Hosts.Range.Or(r.Classes.Range)
	countRange := r.Nodes.Range.Or(r.Cores.Range)
	hasRawSize := policy.HasRawSetting(r.Raw.Maui, setting.SRCfg.HostList.Name, setting.SRCfg.TaskCount.Name)
	c.checkRequired(hostsRange.IsValid() || countRange.IsValid() || hasRawSize, r.Range, "hosts, classes, nodes or cores")
	c.checkRequired(!r.Features.IsSet || countRange.IsValid(), r.Range, "nodes or cores to go with features")
	c.checkRequired(r.Starts.IsSet == r.Ends.IsSet, r.Range, "both starts and ends")
	c.checkExclusive(r.Nodes.Range, r.Cores.Range, "a reservation counts nodes or cores, not both")
	c.checkExclusive(hostsRange, countRange, "a reservation has a host list or a count, not both; restrict a count with features")
	c.checkExclusive(r.Days.Range.Or(r.Hours.Range), r.Starts.Range, "a reservation is daily, with days and hours, or weekly, with starts and ends")
	if r.Starts.Value == r.Ends.Value {
		c.checkExclusive(r.Starts.Range, r.Ends.Range, "starts equals ends; omit both to make the reservation permanent")
	}
	allow := &r.Allow
	grantRange := allow.Users.Range.Or(allow.Groups.Range).Or(allow.Accounts.Range).Or(allow.Queues.Range).Or(allow.QOS.Range).Or(allow.Walltime.Range)
	hasRawACL := slices.ContainsFunc(r.Raw.Maui, func(raw policy.RawSetting) bool { return IsReservationACL(raw.Setting) })
	c.checkRequired(grantRange.IsValid() || hasRawACL || bool(allow.Nobody.Value), r.Range, "an allow block; allow { nobody = true } excludes every job")
	if allow.Nobody.Value {
		c.checkExclusive(grantRange, allow.Nobody.Range, "nobody = true conflicts with another key of allow")
	}
}

// IsReservationACL reports whether attribute, which must be an SRCFG attribute of the catalogue, controls access to the
// reservation.
func IsReservationACL(attribute policy.Setting) bool {
	return attribute.Name == setting.SRCfg.MaxTime.Name || schema.Lookup(schema.SRCfg, attribute.Name).Type == schema.ACL
}

// checkReservationDates checks from and until, and rejects the keys that only a standing reservation has. It checks nothing
// more unless both are set.
func (c *Checker) checkReservationDates(r *policy.Reservation) {
	c.checkRequired(r.From.IsSet == r.Until.IsSet, r.Range, "both from and until")
	if !r.From.IsSet || !r.Until.IsSet {
		return
	}
	if r.Until.Value <= r.From.Value {
		c.ReportConflict(errorlist.RuleConflict, r.Until.Range, diag.Related{Range: r.From.Range, Message: "the start"}, "",
			"until (%s) is not after from (%s)", r.Until.Value, r.From.Value)
	}
	c.checkExclusive(r.From.Range, r.Depth.Range, "depth applies only to a standing reservation; every occurrence of a dated one is placed at once")
	c.checkExclusive(r.From.Range, r.Allow.Walltime.Range, "a dated reservation is created with setres, which cannot admit jobs by walltime; allow a queue that has this max walltime")
	denialRange := r.Deny.Users.Range.Or(r.Deny.Groups.Range).Or(r.Deny.Accounts.Range).Or(r.Deny.Queues.Range).Or(r.Deny.QOS.Range)
	c.checkExclusive(r.From.Range, denialRange, "a dated reservation has no deny block; list the jobs that may use it in allow")
	for _, raw := range r.Raw.Maui {
		c.checkExclusive(r.From.Range, raw.Range, "a dated reservation is created with setres, which takes no SRCFG attribute")
	}
}
