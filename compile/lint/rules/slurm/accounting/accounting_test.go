package accounting

import (
	"fmt"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

func TestLimitDefinitions_MatchDatabaseFields(t *testing.T) {
	var expected, actual []string
	for _, field := range slices.Concat(new(slurm.Association).ListFields(), new(slurm.QOSRecord).ListFields()) {
		if field.IsLimit() && field.Name != "MinPrioThresh" {
			expected = policy.AppendUnique(expected, field.Name)
		}
	}
	for _, definition := range limitDefinitions {
		actual = append(actual, definition.name)
	}
	slices.Sort(expected)
	slices.Sort(actual)
	if !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestListLimits_OrderAndUnlimitedValues(t *testing.T) {
	newCount := func(value int64) slurm.Count { return policy.NewOptional(value, diag.Range{}) }
	qos := slurm.QOSRecord{
		Priority:       newCount(10),
		MaxJobsPerUser: newCount(0),
		GrpJobs:        newCount(-1),
		GrpTRES:        slurm.TRES{{Name: "node", Count: -1}, {Name: "cpu", Count: 8}},
		MaxWallPerJob:  newCount(90),
	}
	const expected = "[MaxWall=01:30:00 GrpTRES=cpu=8 MaxJobsPerUser=0]"
	if actual := fmt.Sprint(listLimits(qos.ListFields())); actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}
