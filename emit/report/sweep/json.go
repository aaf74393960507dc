package sweep

import (
	"io"

	"github.com/qpolicy/qpolicy/compile/sweep"
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/policy"
)

type variantJSON struct {
	Rank    int                       `json:"rank"`
	Values  map[string]string         `json:"values"`
	Overall simulation.StatisticsJSON `json:"overall"`
}

type loserJSON struct {
	User     string          `json:"user"`
	JobCount int             `json:"jobs"`
	Old      policy.Duration `json:"old_mean_wait"`
	New      policy.Duration `json:"new_mean_wait"`
}

type holdoutJSON struct {
	ChoosingHalf string                     `json:"chosen_on"`
	Values       map[string]string          `json:"values"`
	Old          *simulation.StatisticsJSON `json:"old,omitempty"`
	New          *simulation.StatisticsJSON `json:"new,omitempty"`
	IsWin        bool                       `json:"wins"`
}

type conclusionJSON struct {
	Outcome        sweep.Outcome     `json:"outcome"`
	Best           map[string]string `json:"best"`
	Losers         []loserJSON       `json:"losers"`
	LostJobCount   int               `json:"lost_jobs"`
	Holdouts       []holdoutJSON     `json:"halves"`
	IsConfirmed    bool              `json:"confirmed"`
	IrrelevantKeys []string          `json:"irrelevant_keys,omitempty"`
	SuggestedLoad  float64           `json:"suggested_load,omitempty"`
}

// mapValuesByKey returns a variant's values by key. The unmodified site has none.
func mapValuesByKey(result *sweep.Result, values []string) map[string]string {
	byKey := map[string]string{}
	for i, value := range values {
		byKey[result.Keys[i]] = value
	}
	return byKey
}

func newConclusionJSON(result *sweep.Result) conclusionJSON {
	conclusion := &result.Conclusion
	return conclusionJSON{
		Outcome: conclusion.Outcome,
		Best:    mapValuesByKey(result, conclusion.Best.Values),
		Losers: format.MapSlice(conclusion.Losers, func(delta metrics.WaitDelta) loserJSON {
			return loserJSON{User: delta.User, JobCount: delta.JobCount, Old: delta.Old, New: delta.New}
		}),
		LostJobCount: conclusion.LostJobCount,
		Holdouts: format.MapSlice(conclusion.Holdouts, func(holdout sweep.Holdout) holdoutJSON {
			converted := holdoutJSON{ChoosingHalf: halfNames[holdout.ChoosingHalf], Values: map[string]string{}, IsWin: holdout.IsWin}
			if holdout.Choice != nil {
				converted.Values = mapValuesByKey(result, holdout.Choice.Values)
				converted.Old = new(simulation.NewStatisticsJSON(holdout.Old))
				converted.New = new(simulation.NewStatisticsJSON(holdout.New))
			}
			return converted
		}),
		IsConfirmed:    conclusion.IsConfirmed,
		IrrelevantKeys: conclusion.IrrelevantKeys,
		SuggestedLoad:  conclusion.SuggestedLoad,
	}
}

// WriteJSON writes the ranked variants and the conclusion.
func WriteJSON(w io.Writer, result *sweep.Result) error {
	variants := format.MapSlice(result.Variants, func(variant sweep.Variant) variantJSON {
		return variantJSON{Rank: variant.Rank, Values: mapValuesByKey(result, variant.Values), Overall: simulation.NewStatisticsJSON(variant.Statistics)}
	})
	var notes []string
	if len(result.Ties) == 1 {
		notes = []string{"All results are the same: these values make no difference to this workload."}
	}
	return format.WriteJSON(w, struct {
		Workload   workload.Format       `json:"workload"`
		RankedBy   string                `json:"ranked_by"`
		Variants   []variantJSON         `json:"variants"`
		Notes      []string              `json:"notes,omitempty"`
		LogMatch   *simulation.MatchJSON `json:"log_match,omitempty"`
		Conclusion conclusionJSON        `json:"conclusion"`
	}{
		Workload:   result.BaselineRun.Workload.Format,
		RankedBy:   result.Ranking.Name,
		Variants:   variants,
		Notes:      append(notes, ListNotes(result)...),
		LogMatch:   simulation.NewMatchJSON(result.LogMatch),
		Conclusion: newConclusionJSON(result),
	})
}
