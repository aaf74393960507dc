package comparison

import (
	"io"

	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/policy"
)

// WriteJSON writes the complete comparison. Durations are in seconds.
func WriteJSON(w io.Writer, result *comparison.Result) error {
	verdict := result.Verdict
	return format.WriteJSON(w, struct {
		Old          string                `json:"old"`
		New          string                `json:"new"`
		IsPassing    bool                  `json:"passes"`
		Failing      []violationJSON       `json:"failing"`
		Acknowledged []violationJSON       `json:"acknowledged"`
		Unused       []acknowledgementJSON `json:"unused_acknowledgements"`
		Stale        []acknowledgementJSON `json:"spent_acknowledgements"`
		Proof        proofJSON             `json:"behaviour"`
		Replay       *replayJSON           `json:"replay,omitempty"`
	}{
		Old:          result.Old.Name,
		New:          result.New.Name,
		IsPassing:    verdict.IsPassing(),
		Failing:      format.MapSlice(verdict.Failing, newViolationJSON),
		Acknowledged: format.MapSlice(verdict.Acknowledged, newViolationJSON),
		Unused:       format.MapSlice(verdict.Unused, newAcknowledgementJSON),
		Stale:        format.MapSlice(verdict.Stale, newAcknowledgementJSON),
		Proof:        newProofJSON(result.Proof),
		Replay:       newReplayJSON(result),
	})
}

// WriteNewSiteJSON writes the result for a site that has no earlier version.
func WriteNewSiteJSON(w io.Writer, message string) error {
	return format.WriteJSON(w, struct {
		IsPassing bool   `json:"passes"`
		IsNewSite bool   `json:"new_site"`
		Summary   string `json:"summary"`
	}{IsPassing: true, IsNewSite: true, Summary: message})
}

type violationJSON struct {
	Condition gate.Condition `json:"condition"`
	Key       string         `json:"key"`
	Message   string         `json:"message"`
	Reason    string         `json:"reason,omitempty"`
}

func newViolationJSON(violation gate.Violation) violationJSON {
	return violationJSON{Condition: violation.Condition, Key: violation.Key, Message: violation.Message, Reason: violation.Reason}
}

type acknowledgementJSON struct {
	format.Location
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

func newAcknowledgementJSON(entry gate.Acknowledgement) acknowledgementJSON {
	return acknowledgementJSON{Location: format.NewLocation(entry.Range), Key: entry.Key, Reason: entry.Reason}
}

type proofJSON struct {
	IsEquivalent bool                `json:"same"`
	Summary      string              `json:"summary"`
	Changes      []changeJSON        `json:"changes"`
	Causes       []causeJSON         `json:"causes"`
	Reorders     []format.Annotation `json:"reorders"`
	Unknown      []format.Annotation `json:"unknown"`
	Harmless     []format.Annotation `json:"harmless"`
}

func newProofJSON(proof *behavior.Result) proofJSON {
	return proofJSON{
		IsEquivalent: proof.IsEquivalent(),
		Summary:      RenderProofSummary(proof),
		Changes:      format.MapSlice(proof.Changes, newChangeJSON),
		Causes:       format.MapSlice(proof.ListCauses(), newCauseJSON),
		Reorders:     format.MapSlice(proof.Reorders, newEditJSON),
		Unknown:      format.MapSlice(proof.Unknown, newEditJSON),
		Harmless:     format.MapSlice(proof.Harmless, newEditJSON),
	}
}

func newEditJSON(edit behavior.Edit) format.Annotation {
	return format.NewAnnotation(edit.Range, edit.Message)
}

type causeJSON struct {
	Kind       behavior.Kind `json:"kind"`
	Queues     []string      `json:"queues"`
	Key        string        `json:"key"`
	Message    string        `json:"message"`
	ChangeKeys []string      `json:"changes"`
}

func newCauseJSON(cause behavior.Cause) causeJSON {
	return causeJSON{
		Kind:       cause.Kind,
		Queues:     cause.ListQueues(),
		Key:        cause.Key,
		Message:    cause.Message,
		ChangeKeys: format.MapSlice(cause.Members, func(member behavior.Change) string { return member.Key }),
	}
}

type changeJSON struct {
	Kind    behavior.Kind       `json:"kind"`
	Queue   string              `json:"queue"`
	Key     string              `json:"key"`
	Message string              `json:"message"`
	Scope   string              `json:"covers"`
	Witness string              `json:"witness"`
	User    string              `json:"witness_user,omitempty"`
	Groups  []string            `json:"witness_groups,omitempty"`
	Old     outcomeJSON         `json:"old"`
	New     outcomeJSON         `json:"new"`
	Edits   []format.Annotation `json:"lines"`
}

func newChangeJSON(change behavior.Change) changeJSON {
	return changeJSON{
		Kind:    change.Kind,
		Queue:   change.Queue,
		Key:     change.Key,
		Message: change.Message,
		Scope:   change.Scope,
		Witness: change.Witness,
		User:    change.Submitter.User,
		Groups:  change.Submitter.Groups,
		Old:     newOutcomeJSON(change.Before),
		New:     newOutcomeJSON(change.After),
		Edits:   format.MapSlice(change.Edits, newEditJSON),
	}
}

type outcomeJSON struct {
	IsAccepted bool   `json:"accepted"`
	Queue      string `json:"queue"`
	IsRunnable *bool  `json:"runnable"` // nil if unknown
	Reason     string `json:"reason"`
}

func newOutcomeJSON(outcome behavior.Outcome) outcomeJSON {
	document := outcomeJSON{IsAccepted: outcome.IsAccepted, Queue: outcome.Queue, Reason: outcome.Reason}
	if !outcome.IsUnknown {
		document.IsRunnable = new(outcome.IsRunnable)
	}
	return document
}

type replayJSON struct {
	Workload       workload.Format            `json:"workload"`
	Overall        statisticsPairJSON         `json:"overall"`
	Queues         []statisticsPairJSON       `json:"queues"`
	NodeGroups     []statisticsPairJSON       `json:"node_classes"`
	Users          []statisticsPairJSON       `json:"users"`
	Groups         []statisticsPairJSON       `json:"groups"`
	Improved       []waitDeltaJSON            `json:"winners"`
	Regressed      []waitDeltaJSON            `json:"losers"`
	EarlierCount   int                        `json:"started_sooner"`
	LaterCount     int                        `json:"started_later"`
	ReroutedCount  int                        `json:"rerouted"`
	TruncatedCount int                        `json:"cut_short"`
	Lost           []simulation.UnstartedJSON `json:"no_longer_run"`
	Gained         []simulation.UnstartedJSON `json:"newly_run"`
	NeverStarted   []simulation.UnstartedJSON `json:"run_on_neither"`
	Notes          []string                   `json:"notes,omitempty"`
}

// newReplayJSON returns the JSON form of the comparison of the two simulations, or nil without a workload.
func newReplayJSON(result *comparison.Result) *replayJSON {
	runs := result.Replay
	if runs == nil {
		return nil
	}
	jobs := result.New.Simulation.Run.Jobs
	return &replayJSON{
		Workload:       result.New.Simulation.Workload.Format,
		Overall:        newStatisticsPairJSON(runs.Overall),
		Queues:         format.MapSlice(runs.Queues, newStatisticsPairJSON),
		NodeGroups:     format.MapSlice(runs.NodeGroups, newStatisticsPairJSON),
		Users:          format.MapSlice(runs.Users, newStatisticsPairJSON),
		Groups:         format.MapSlice(runs.Groups, newStatisticsPairJSON),
		Improved:       format.MapSlice(runs.Improved, newWaitDeltaJSON),
		Regressed:      format.MapSlice(runs.Regressed, newWaitDeltaJSON),
		EarlierCount:   runs.EarlierCount,
		LaterCount:     runs.LaterCount,
		ReroutedCount:  runs.ReroutedCount,
		TruncatedCount: runs.TruncatedCount,
		Lost:           simulation.NewUnstartedJSON(runs.Lost, jobs),
		Gained:         simulation.NewUnstartedJSON(runs.Gained, jobs),
		NeverStarted:   simulation.NewUnstartedJSON(runs.NeverStarted, jobs),
		Notes:          ListReplayWarnings(result),
	}
}

type statisticsPairJSON struct {
	Name string                    `json:"name"`
	Old  simulation.StatisticsJSON `json:"old"`
	New  simulation.StatisticsJSON `json:"new"`
}

func newStatisticsPairJSON(pair metrics.StatisticsPair) statisticsPairJSON {
	// A side on which the set does not exist has no name of its own.
	pair.Old.Name = pair.Name
	pair.New.Name = pair.Name
	return statisticsPairJSON{Name: pair.Name, Old: simulation.NewStatisticsJSON(pair.Old), New: simulation.NewStatisticsJSON(pair.New)}
}

type waitDeltaJSON struct {
	User     string          `json:"user"`
	JobCount int             `json:"jobs"`
	Old      policy.Duration `json:"old_mean_wait"`
	New      policy.Duration `json:"new_mean_wait"`
	JobID    string          `json:"most_moved_job"`
}

func newWaitDeltaJSON(delta metrics.WaitDelta) waitDeltaJSON {
	return waitDeltaJSON{User: delta.User, JobCount: delta.JobCount, Old: delta.Old, New: delta.New, JobID: delta.JobID}
}
