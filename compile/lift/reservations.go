package lift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/consistency"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// liftReservations declares the standing reservations, up to the first that has no attributes or an invalid name, and
// sets hasReservationOverflow. The rest become raw statements: their order matters to Maui, and lowering writes raw
// statements after declared ones.
func (l *lifter) liftReservations() {
	sections := l.cluster.Maui.ListSections(schema.SRCfg)
	instanceCount := 0
	for _, section := range sections {
		instanceCount += lower.CountInstances(section.Settings)
	}
	l.hasReservationOverflow = instanceCount >= l.cluster.BuildLimits.WithDefaults().Reservations
	for _, section := range sections {
		if !naming.Reservation.IsValid(section.Name) || len(section.Settings) == 0 {
			return
		}
		reservation := &policy.Reservation{Name: section.Name, Range: l.ensureRange(section.Range)}
		l.intent.Reservations.Put(reservation.Name, reservation)
		block := l.builder.BindBlock(reservation)
		l.liftReservedNodes(block, reservation, section.Settings)
		l.liftRecurrence(block, reservation, section.Settings)
		l.liftReservationACL(block.GetNested("allow"), section.Settings)
	}
}

// liftDatedReservations declares one reservation for each dated one, so the occurrences of a recurring one stay separate.
func (l *lifter) liftDatedReservations() {
	for _, dated := range l.cluster.DatedReservations.All() {
		reservation := &policy.Reservation{
			Name:  dated.Name,
			Range: l.ensureRange(dated.Range),
			From:  policy.NewOptional(dated.From.Value, l.ensureRange(dated.From.Range)),
			Until: policy.NewOptional(dated.Until.Value, l.ensureRange(dated.Until.Range)),
		}
		l.intent.Reservations.Put(reservation.Name, reservation)
		block := l.builder.BindBlock(reservation)
		l.liftReservedNodes(block, reservation, dated.Settings)
		l.liftReservationACL(block.GetNested("allow"), dated.Settings)
	}
}

// liftReservedNodes lifts HOSTLIST to hosts, or TASKCOUNT to nodes or cores, with features. It lifts only a HOSTLIST that
// lowering would generate, and leaves any other to the raw settings. If neither attribute is set, it adds a raw "HOSTLIST =
// none".
func (l *lifter) liftReservedNodes(block typecheck.Block, r *policy.Reservation, attributes policy.Settings) {
	switch hostList := setting.SRCfg.HostList; {
	case hostList.IsSet(attributes):
		if hosts := l.expandGeneratedHostList(hostList.Get(attributes)); hosts != nil {
			r.Hosts = policy.NewOptional(sortHostsIfShorter(hosts), l.ensureRange(hostList.GetRange(attributes)))
		}
	case !setting.SRCfg.TaskCount.IsSet(attributes):
		r.Raw.Maui = append(r.Raw.Maui, newUnsetSetting(hostList.Name))
	case tryLiftTaskCount(block, attributes):
		l.builder.TryUpdate(r, func() {
			block.TryCopySetting("features", setting.SRCfg.NodeFeatures.Find(attributes))
			l.builder.CheckFeatures(r.Features)
		})
	}
}

// tryLiftTaskCount sets nodes if each task is a whole node, or cores if RESOURCES is PROCS:N. It returns whether it set either.
// It sets no cores for a weekly reservation.
func tryLiftTaskCount(block typecheck.Block, attributes policy.Settings) bool {
	taskCount := setting.SRCfg.TaskCount
	resources, hasResources := setting.SRCfg.Resources.Lookup(attributes)
	if !hasResources {
		return block.TryCopySetting("nodes", taskCount.Find(attributes))
	}
	coresPerTask, _ := strconv.Atoi(strings.TrimPrefix(resources.String(), "PROCS:"))
	if coresPerTask <= 0 || setting.SRCfg.Period.Get(attributes) == "WEEK" { // lowering would split a weekly one
		return false
	}
	return block.TrySetWord("cores", taskCount.GetRange(attributes), strconv.Itoa(coresPerTask*int(taskCount.Get(attributes))))
}

// expandGeneratedHostList returns the hosts for which lowering would write exactly this HOSTLIST, or nil.
// Any other pattern is not equivalent to a list, because it may match hosts that are added later.
func (l *lifter) expandGeneratedHostList(entries policy.List) policy.List {
	if len(entries) != 1 || !strings.HasPrefix(entries[0], "^") {
		return nil
	}
	expression, err := regexp.Compile(entries[0])
	if err != nil {
		return nil
	}
	var hosts policy.List
	for _, host := range l.cluster.Nodes.Names() {
		if expression.MatchString(strings.ToLower(host)) {
			hosts = append(hosts, host)
		}
	}
	if hosts == nil || hostlist.FormatRegexp(hosts) != entries[0] {
		return nil
	}
	return hosts
}

// liftRecurrence lifts the times and DEPTH of a weekly or daily reservation. Without PERIOD, it is daily. Hours that cross
// midnight also get a raw ENDTIME, and DEPTH is left to the raw settings if the reservations overflow Maui's table.
func (l *lifter) liftRecurrence(block typecheck.Block, r *policy.Reservation, attributes policy.Settings) {
	keys := &setting.SRCfg
	switch period, hasPeriod := keys.Period.Lookup(attributes); {
	case period == "WEEK":
		if window, ok := findWindow(attributes, keys.WStartTime, keys.WEndTime, policy.Week); ok && window.From != window.To%policy.Week {
			r.Starts = policy.NewOptional(window.From, l.ensureRange(keys.WStartTime.GetRange(attributes)))
			r.Ends = policy.NewOptional(window.To%policy.Week, l.ensureRange(keys.WEndTime.GetRange(attributes)))
		}
	case period == "DAY" || !hasPeriod:
		if window, ok := findWindow(attributes, keys.StartTime, keys.EndTime, policy.Day); ok && window.From != window.To {
			r.Hours = policy.NewOptional(window, l.ensureRange(keys.StartTime.GetRange(attributes)))
			r.Days = l.liftDays(attributes)
			if window.To < window.From { // a raw ENDTIME keeps lowering from splitting it at midnight
				r.Raw.Maui = append(r.Raw.Maui, newRawSetting(schema.SRCfg, *keys.EndTime.Find(attributes), true))
			}
		}
	}
	if (r.Starts.IsSet || r.Hours.IsSet) && !l.hasReservationOverflow {
		block.TryCopySetting("depth", keys.Depth.Find(attributes))
	}
}

// findWindow returns the start and end times, with an end in the next period wrapped. ok is false unless
// both are set, the start is within the period, and the length is positive and at most one period.
func findWindow(attributes policy.Settings, startKey, endKey setting.Key[policy.Duration], period policy.Duration) (window policy.Window, ok bool) {
	start, hasStart := startKey.Lookup(attributes)
	end, hasEnd := endKey.Lookup(attributes)
	ok = hasStart && hasEnd && 0 <= start && start < period && start < end && end <= start+period
	if end > period {
		end -= period
	}
	return policy.Window{From: start, To: end}, ok
}

// liftDays returns DAYS if it lists day names in strictly increasing order, as lowering writes them. Otherwise the
// result is unset.
func (l *lifter) liftDays(attributes policy.Settings) policy.Optional[[]policy.Weekday] {
	names, _ := setting.SRCfg.Days.Lookup(attributes)
	var days []policy.Weekday
	previous := -1
	for _, name := range names {
		day := slices.Index(keyword.Weekdays, strings.ToLower(name))
		if day <= previous {
			return policy.Optional[[]policy.Weekday]{}
		}
		days = append(days, policy.Weekday(day))
		previous = day
	}
	if len(days) == 0 {
		return policy.Optional[[]policy.Weekday]{}
	}
	return policy.NewOptional(days, l.ensureRange(setting.SRCfg.Days.GetRange(attributes)))
}

var accessListKeys = keyword.Table{
	{Name: "users", Native: setting.SRCfg.UserList.Name},
	{Name: "groups", Native: setting.SRCfg.GroupList.Name},
	{Name: "accounts", Native: setting.SRCfg.AccountList.Name},
	{Name: "queues", Native: setting.SRCfg.ClassList.Name},
	{Name: "qos", Native: setting.SRCfg.QOSList.Name},
}

// liftReservationACL lifts to the allow block each access list that has no denial, required entry or affinity modifier. It sets
// nobody if there is no access list, and lifts no list if the entries exceed Maui's limit. A MAXTIME with one plain entry
// becomes walltime.
func (l *lifter) liftReservationACL(allow typecheck.Block, attributes policy.Settings) {
	if !slices.ContainsFunc(attributes, consistency.IsReservationACL) {
		allow.TrySetWord("nobody", l.builder.SyntheticRange, "true")
	}
	entryCount := 0
	for _, attribute := range attributes {
		acl, _ := attribute.Value.(policy.ACL)
		entryCount += len(acl)
	}
	if entryCount > maui.MaxACLEntries {
		return
	}
	hasModifier := func(entry policy.ACLEntry) bool {
		return entry.Deny || entry.Required || entry.Affinity != policy.Positive
	}
	for i, attribute := range attributes {
		acl, _ := attribute.Value.(policy.ACL)
		switch {
		case slices.ContainsFunc(acl, hasModifier):
		case attribute.Name == setting.SRCfg.MaxTime.Name && len(acl) == 1:
			allow.TrySetWord("walltime", attribute.Range, policy.Duration(acl[0].Bound).FormatPolicySyntax())
		default:
			names := make([]string, len(acl))
			for j, entry := range acl {
				names[j] = entry.Name
			}
			allow.TrySetNames(accessListKeys.FromNative(attribute.Name), &attributes[i], names...)
		}
	}
}
