package maui_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

func TestSplitRequest_NamedHosts(t *testing.T) {
	config := loadConfig(t, "")
	for nodeSpec, expected := range map[string]string{
		"3":                "3 packed; preferred []",
		"2:ppn=4+1:x":      "2:ppn=4, 1:x packed later; preferred []",
		"n1:ppn=2+n1":      "n1:ppn=3; preferred []",
		"n1:x:ppn=2+1:y":   "3:x:y packed; preferred [0]",
		"2:ppn=2+n1+1:big": "5 packed, 1:big packed later; preferred [0]",
	} {
		spec, err := policy.ParseNodeSpec(nodeSpec)
		if err != nil {
			t.Fatal(err)
		}
		request := config.SplitRequest(spec)
		var parts []string
		for _, part := range request.Parts {
			text := policy.NodeSpec{part.Chunk}.String()
			if part.IsPacked {
				text += " packed"
			}
			if part.IsLater {
				text += " later"
			}
			parts = append(parts, text)
		}
		if actual := fmt.Sprint(strings.Join(parts, ", "), "; preferred ", request.PreferredHosts); actual != expected {
			t.Errorf("nodes=%s: actual %q, expected %q", nodeSpec, actual, expected)
		}
	}
}

func TestResolveWalltime_Defaults(t *testing.T) {
	const system = "SYSTEMMAXJOBWALLTIME 10:00:00\n"
	const class = system + "CLASSCFG[batch] DEFAULT.WCLIMIT=2:00:00\n"
	for mauiConfig, expected := range map[string]policy.Duration{"": maui.DefaultWalltime, system: 10 * policy.Hour, class: 2 * policy.Hour} {
		config := loadConfig(t, mauiConfig)
		job := &policy.Job{User: "ana", Queue: "batch"}
		if actual := config.ResolveWalltime(job, config.ResolveProfile(job)); actual != expected {
			t.Errorf("%q: actual %s, expected %s", mauiConfig, actual, expected)
		}
	}
}

func TestSplitLoadBands_TwoBandsAtMost(t *testing.T) {
	bands := maui.SplitLoadBands([]float64{8, 7.95, 7.8, 7.75, 4}, func(score float64) float64 { return score })
	if actual, expected := fmt.Sprint(bands), "[[8 7.95] [7.8 7.75]]"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestSelectSet_ByPriorityType(t *testing.T) {
	taskCounts := []int{6, 2, 4, 9, 5}
	for priority, expected := range map[maui.NodeSetPriority]int{"BESTFIT": 2, "WORSTFIT": 3, "BESTRESOURCE": 0, "MINLOSS": 4} {
		actual := priority.SelectSet(len(taskCounts), func(index int) (int, bool) { return taskCounts[index], taskCounts[index] >= 4 })
		if actual != expected {
			t.Errorf("%s selects set %d, expected %d", priority, actual, expected)
		}
	}
}

func TestNormalizeNodeSpec_StopsAtWordThatIsNoNode(t *testing.T) {
	config := loadFourNodes(t, "", "")
	for nodeSpec, expected := range map[string]string{"a1:ppn=2+2": "a1:ppn=2+2", "big:ppn=8": "1", "2:big+small": "2:big", "a1:ppn=3+big": "3"} {
		if actual := config.NormalizeNodeSpec(newJob(t, nodeSpec).Nodes).String(); actual != expected {
			t.Errorf("nodes=%s: actual %s, expected %s", nodeSpec, actual, expected)
		}
	}
}
