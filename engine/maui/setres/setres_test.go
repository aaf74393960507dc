package setres_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// listCourseCall returns the call for the reservation course: n1 and n2 for ana and ben, on 1 March 2030 from 08:00 to 10:00.
// The cluster also has a reservation that matches no host, and the test fails unless ListCalls omits that one.
func listCourseCall(t *testing.T) setres.Call {
	t.Helper()
	cluster := scheduletest.ReadSite("n1 np=4\nn2 np=4\nn3 np=4", "")
	const from = 1898582400
	for name, hostPattern := range map[string]string{"course": "n[12]", "empty": "none"} {
		cluster.DatedReservations.Put(name, &policy.DatedReservation{
			Name:  name,
			From:  policy.Optional[policy.DateTime]{Value: from, IsSet: true},
			Until: policy.Optional[policy.DateTime]{Value: from + 7200, IsSet: true},
			Settings: policy.Settings{
				{Name: "HOSTLIST", Value: policy.List{hostPattern}},
				{Name: "USERLIST", Value: policy.ACL{{Name: "ana"}, {Name: "ben"}}},
			},
		})
	}
	calls := setres.ListCalls(maui.New(cluster))
	if len(calls) != 1 {
		t.Fatalf("actual %+v, expected only the call for course", calls)
	}
	return calls[0]
}

func TestListCalls_NamesDatesUsersAndHosts(t *testing.T) {
	call := listCourseCall(t)
	expected := []string{"-n", call.Name, "-s", "08:00:00_03/01/2030", "-e", "10:00:00_03/01/2030", "-u", "ana:ben", hostlist.FormatRegexp([]string{"n1", "n2"})}
	if !slices.Equal(call.Arguments, expected) || call.NodeCount != 2 || !strings.HasPrefix(call.Name, "qp.course.") {
		t.Errorf("actual %+v, expected the arguments %q", call, expected)
	}
}

func TestRecoverCall_ByNameAndChecksum(t *testing.T) {
	original := listCourseCall(t)
	hostExpression := original.Arguments[len(original.Arguments)-1]
	for _, test := range []struct {
		id                string
		users             []string
		expectedOwned     bool
		expectedArguments []string
	}{
		{id: original.Name + ".0", users: []string{"ana", "ben"}, expectedOwned: true, expectedArguments: original.Arguments},
		{id: original.Name + ".12", users: []string{"ana"}, expectedOwned: true},
		{id: "qp.course.0", users: []string{"ana", "ben"}},
	} {
		call, isOwned := setres.RecoverCall(setres.TrimCounter(test.id), map[string][]string{"-u": test.users}, hostExpression)
		if isOwned != test.expectedOwned || !slices.Equal(call.Arguments, test.expectedArguments) {
			t.Errorf("%+v: actual %+v, owned %v", test, call, isOwned)
		}
		if isOwned && call.Reservation.Until.Value != original.Reservation.Until.Value {
			t.Errorf("%s: actual end %s, expected %s", test.id, call.Reservation.Until.Value, original.Reservation.Until.Value)
		}
	}
}
