package simulation

import (
	"io"

	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

type percentilesJSON struct {
	Median policy.Duration `json:"median"`
	P95    policy.Duration `json:"p95"`
	Max    policy.Duration `json:"worst"`
}

// StatisticsJSON is the JSON form of metrics.Statistics. Durations are in seconds.
type StatisticsJSON struct {
	Name        string           `json:"name"`
	JobCount    int              `json:"jobs"`
	RanCount    int              `json:"ran"`
	CoreSeconds int64            `json:"core_seconds"`
	Utilization float64          `json:"utilisation"`
	Wait        percentilesJSON  `json:"wait"`
	MeanWait    policy.Duration  `json:"mean_wait"`
	LoggedWait  *percentilesJSON `json:"logged_wait,omitempty"`
	Slowdown    float64          `json:"bounded_slowdown"`
}

// NewStatisticsJSON returns the JSON form of statistics.
func NewStatisticsJSON(statistics metrics.Statistics) StatisticsJSON {
	return StatisticsJSON{
		Name:        statistics.Name,
		JobCount:    statistics.JobCount,
		RanCount:    statistics.RanCount,
		CoreSeconds: statistics.CoreSeconds,
		Utilization: statistics.Utilization,
		Wait:        percentilesJSON(statistics.Wait),
		MeanWait:    statistics.MeanWait,
		LoggedWait:  (*percentilesJSON)(statistics.LoggedWait),
		Slowdown:    statistics.Slowdown,
	}
}

// UnstartedJSON is the JSON form of metrics.UnstartedGroup.
type UnstartedJSON struct {
	Cause reason.Code `json:"cause"`
	format.Annotation
	JobIDs []string `json:"jobs"`
}

// NewUnstartedJSON returns the JSON form of groups, whose indexes refer to jobs.
func NewUnstartedJSON(groups []metrics.UnstartedGroup, jobs []policy.Job) []UnstartedJSON {
	return format.MapSlice(groups, func(group metrics.UnstartedGroup) UnstartedJSON {
		return UnstartedJSON{
			Cause:      group.Reason.Code,
			Annotation: format.NewAnnotation(group.Reason.Range, group.Reason.Message),
			JobIDs:     format.MapSlice(group.JobIndexes, func(index int) string { return jobs[index].ID }),
		}
	})
}

type skippedJSON struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	First  string `json:"first"`
}

func newSkippedJSON(skipped workload.SkippedRecords) skippedJSON {
	return skippedJSON{Reason: skipped.Reason, Count: skipped.Count, First: skipped.First}
}

type overflowJSON struct {
	Table     string `json:"table"`
	Size      int    `json:"size"`
	Peak      int    `json:"peak"`
	FirstTime int64  `json:"first"`
	Effect    string `json:"effect"`
}

func newOverflowJSON(overflow engine.TableOverflow) overflowJSON {
	return overflowJSON{Table: overflow.Table, Size: overflow.Size, Peak: overflow.Peak, FirstTime: overflow.FirstTime, Effect: overflow.Effect}
}

type waitJSON struct {
	From  int64       `json:"from"`
	Until int64       `json:"until,omitempty"`
	Cause reason.Code `json:"cause"`
	format.Annotation
}

func newWaitJSON(wait schedule.WaitInterval) waitJSON {
	return waitJSON{From: wait.From, Until: wait.Until, Cause: wait.Code, Annotation: format.NewAnnotation(wait.Range, wait.Message)}
}

// WriteJSON writes the complete summary. Times are Unix times, and durations are in seconds. match may be nil.
func WriteJSON(w io.Writer, result *replay.Result, summary *metrics.Summary, match *logmatch.Report) error {
	return format.WriteJSON(w, struct {
		Workload    workload.Format     `json:"workload"`
		StartTime   int64               `json:"from"`
		EndTime     int64               `json:"to"`
		Overall     StatisticsJSON      `json:"overall"`
		Queues      []StatisticsJSON    `json:"queues"`
		NodeGroups  []StatisticsJSON    `json:"node_classes"`
		Users       []StatisticsJSON    `json:"users"`
		Groups      []StatisticsJSON    `json:"groups"`
		Unstarted   []UnstartedJSON     `json:"never_started"`
		Skipped     []skippedJSON       `json:"skipped"`
		Notes       []string            `json:"notes,omitempty"`
		Unsupported []format.Annotation `json:"not_modelled"`
		Overflows   []overflowJSON      `json:"overflows"`
		Waits       []waitJSON          `json:"why,omitempty"`
		LogMatch    *MatchJSON          `json:"log_match,omitempty"`
	}{
		Workload:    result.Workload.Format,
		StartTime:   summary.StartTime,
		EndTime:     summary.EndTime,
		Overall:     NewStatisticsJSON(summary.Overall),
		Queues:      format.MapSlice(summary.Queues, NewStatisticsJSON),
		NodeGroups:  format.MapSlice(summary.NodeGroups, NewStatisticsJSON),
		Users:       format.MapSlice(summary.Users, NewStatisticsJSON),
		Groups:      format.MapSlice(summary.Groups, NewStatisticsJSON),
		Unstarted:   NewUnstartedJSON(summary.Unstarted, result.Run.Jobs),
		Skipped:     format.MapSlice(result.Limitations.Skipped, newSkippedJSON),
		Notes:       result.Limitations.Notes,
		Unsupported: format.NewAnnotations(result.Limitations.Unsupported),
		Overflows:   format.MapSlice(result.Limitations.Overflows, newOverflowJSON),
		Waits:       format.MapSlice(result.Run.Holds, newWaitJSON),
		LogMatch:    NewMatchJSON(match),
	})
}
