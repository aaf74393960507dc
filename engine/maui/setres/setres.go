// Package setres converts dated reservations to calls of Maui's setres command, and recovers a call from the name
// that it gives its reservation.
package setres

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ownedPrefix starts the name of every administrative reservation that qpolicy creates.
// qpolicy never releases one with another name.
const ownedPrefix = "qp."

// dateBase is the base of the dates in an owned name. Each takes six digits, of the 63 characters of an ID.
const dateBase = 36

var ownedNamePattern = regexp.MustCompile(`^qp\.(.+)\.([0-9a-z]{1,7})-([0-9a-z]{1,7})-[0-9a-f]{8}$`)

// Call is the call of setres that creates one dated reservation.
type Call struct {
	// Reservation selects its nodes with HOSTLIST.
	Reservation *policy.DatedReservation
	// Name is qp.NAME.FROM-UNTIL-CHECKSUM. It has the dates because no client program prints a reservation's
	// year. Maui appends "." and a counter to form the reservation's ID.
	Name      string
	Arguments []string // nil if only the name and the dates are known
	NodeCount int      // 0 if unknown
}

// aclListOptions maps each access list to its option. In Maui 3.3.1 it is -q, not -c, that sets the class list.
var aclListOptions = []struct {
	option string
	key    setting.Key[policy.ACL]
}{
	{"-u", setting.SRCfg.UserList},
	{"-g", setting.SRCfg.GroupList},
	{"-a", setting.SRCfg.AccountList},
	{"-q", setting.SRCfg.ClassList},
}

// ListCalls returns a call for each dated reservation that reserves a whole node. A call has only the whole nodes, and of the
// ACL only the user, group, account and class lists. It always names the hosts, because setres reserves no node for a future
// TASKS expression.
func ListCalls(config *maui.Config) []Call {
	var calls []Call
	for _, resolved := range config.ListDatedReservations(0) {
		if resolved.Nodes.None() {
			continue
		}
		dated := *config.Cluster.DatedReservations.Get(resolved.Name)
		options := map[string][]string{}
		for _, list := range aclListOptions {
			options[list.option] = policy.ListItemNames(list.key.Get(dated.Settings))
		}
		hosts := config.ListNodeNames(resolved.Nodes)
		call := newCall(dated, options, hostlist.FormatRegexp(hosts))
		call.NodeCount = len(hosts)
		calls = append(calls, call)
	}
	return calls
}

// RecoverCall returns the call of setres that created the reservation with the given name. aclOptions has the names
// after -u, -g, -a and -q. The result has no Arguments unless aclOptions and hostExpression match the checksum in
// name. isOwned is false if name is not one that qpolicy generates.
func RecoverCall(name string, aclOptions map[string][]string, hostExpression string) (call Call, isOwned bool) {
	match := ownedNamePattern.FindStringSubmatch(name)
	if match == nil {
		return Call{}, false
	}
	parseDate := func(digits string) policy.Optional[policy.DateTime] {
		seconds, _ := strconv.ParseInt(digits, dateBase, 64) // ownedNamePattern admits only valid numbers
		return policy.Optional[policy.DateTime]{Value: policy.DateTime(seconds), IsSet: true}
	}
	dated := policy.DatedReservation{Name: match[1], Declaration: match[1], From: parseDate(match[2]), Until: parseDate(match[3])}
	if call := newCall(dated, aclOptions, hostExpression); call.Name == name {
		return call, true
	}
	return Call{Reservation: &dated, Name: name}, true
}

// newCall returns the call of setres for the name and the dates of dated. The call's Reservation takes its settings
// from aclOptions and hostExpression, and not from dated.
func newCall(dated policy.DatedReservation, aclOptions map[string][]string, hostExpression string) Call {
	const timeLayout = "15:04:05_01/02/2006"
	from, until := dated.From.Value, dated.Until.Value
	arguments := []string{"-s", from.Format(timeLayout), "-e", until.Format(timeLayout)}
	dated.Settings = policy.Settings{{Name: setting.SRCfg.HostList.Name, Value: policy.List{hostExpression}}}
	for _, list := range aclListOptions {
		var acl policy.ACL
		for _, name := range aclOptions[list.option] {
			acl = append(acl, policy.ACLEntry{Name: name})
		}
		if acl != nil {
			dated.Set(policy.Setting{Name: list.key.Name, Value: acl})
			arguments = append(arguments, list.option, strings.Join(aclOptions[list.option], ":"))
		}
	}
	arguments = append(arguments, hostExpression)
	name := fmt.Sprintf("%s%s.%s-%s-%08x", ownedPrefix, dated.Name, strconv.FormatInt(int64(from), dateBase),
		strconv.FormatInt(int64(until), dateBase), crc32.ChecksumIEEE([]byte(strings.Join(arguments, " "))))
	return Call{Reservation: &dated, Name: name, Arguments: slices.Concat([]string{"-n", name}, arguments)}
}

// TrimCounter returns the name that setres was given for the reservation with this ID. It removes the last
// "." and the counter after it.
func TrimCounter(id string) string {
	name, _, _ := strings.CutLast(id, ".")
	return name
}
