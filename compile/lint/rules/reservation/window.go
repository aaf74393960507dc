package reservation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const nightInTwoReservations = withoutWindow + "STARTTIME=20:00:00 ENDTIME=24:00:00\n" +
	"SRCFG[b] HOSTLIST=^node2$ USERLIST=alice STARTTIME=0:00:00 ENDTIME=6:00:00"

var reservationEndsBeforeStart = &lint.Rule{
	Name:       "reservation-ends-before-start",
	Severity:   diag.Error,
	Summary:    "A standing reservation's ENDTIME is not after its STARTTIME, as in a window that crosses midnight.",
	Effect:     "Maui creates no reservation.",
	Fix:        "Write a night as two reservations that meet at midnight. For PERIOD=WEEK, let WENDTIME exceed 7 days.",
	Bad:        lint.Example{Maui: withoutWindow + "STARTTIME=20:00:00 ENDTIME=6:00:00"},
	Good:       lint.Example{Maui: nightInTwoReservations},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			period, start, end := r.Window()
			if r.IsPermanent() || end > start {
				continue
			}
			startKey := setting.SRCfg.StartTime
			endKey := setting.SRCfg.EndTime
			help := "to continue into the next day, " + suggestSplitAtMidnight(end)
			if period == policy.Week {
				startKey = setting.SRCfg.WStartTime
				endKey = setting.SRCfg.WEndTime
				help = fmt.Sprintf("to continue into the next week, write WENDTIME=%s", end+period)
			}
			if !endKey.IsSet(r.Settings) || start >= period {
				help = ""
			}
			p.Report(diag.Finding{
				Range:   endKey.GetRange(r.Settings).Or(startKey.GetRange(r.Settings)),
				Message: fmt.Sprintf("reservation %q ends before it starts, so Maui never creates it", r.Name),
				Label:   fmt.Sprintf("%s %s is not after %s %s", endKey.Name, end, startKey.Name, start),
				Help:    help,
			})
		}
	},
}

// suggestSplitAtMidnight returns help on writing a window that ends at the time end of the next day as two reservations.
func suggestSplitAtMidnight(end policy.Duration) string {
	return fmt.Sprintf("set ENDTIME=24:00:00, and add a reservation from 0:00:00 to %s on the following days", end)
}

var reservationSkipsNights = &lint.Rule{
	Name:     "reservation-skips-nights",
	Severity: diag.Warning,
	Summary:  "A standing reservation with PERIOD=DAY has an ENDTIME after 24:00:00.",
	Effect: "Maui does not advance its instances at a midnight when the first is active, so it omits one night in every DEPTH + 1. " +
		"With a TASKCOUNT it creates that instance on the same day, too late to exclude long jobs.",
	Fix:        "Write two reservations that meet at midnight. A policy's hours do that automatically.",
	Bad:        lint.Example{Maui: withoutWindow + "STARTTIME=20:00:00 ENDTIME=30:00:00"},
	Good:       lint.Example{Maui: nightInTwoReservations},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			period, start, end := r.Window()
			if period != policy.Day || start >= period || end <= period {
				continue
			}
			finding := diag.Finding{
				Range: setting.SRCfg.EndTime.GetRange(r.Settings),
				Label: "after midnight",
				Help:  suggestSplitAtMidnight(end - period),
			}
			missedCount, windowCount, leadTime := r.ComputeRecurrenceStats()
			_, maxWalltime := findLongestExcludedQueue(p, r)
			switch {
			case missedCount > 0:
				finding.Message = fmt.Sprintf("Maui omits about one night in %d of reservation %q", (windowCount+missedCount/2)/missedCount, r.Name)
			case leadTime < maxWalltime && leadTime < policy.Duration(r.Depth-1)*period:
				wholeMinutes := leadTime / policy.Minute * policy.Minute
				finding.Message = fmt.Sprintf("Maui creates some nights of reservation %q only %s in advance, so long jobs run into them",
					r.Name, wholeMinutes.FormatPolicySyntax())
			default:
				continue
			}
			p.Report(finding)
		}
	},
}

var reservationIgnoresTimes = &lint.Rule{
	Name:       "reservation-ignores-times",
	Severity:   diag.Error,
	Summary:    "A standing reservation sets days or times that Maui ignores for its PERIOD.",
	Effect:     "The nodes are reserved at other times than the line states, usually all the time.",
	Fix:        "Use DAYS, STARTTIME and ENDTIME with PERIOD=DAY, and WSTARTTIME and WENDTIME with PERIOD=WEEK.",
	Bad:        lint.Example{Maui: withoutWindow + "PERIOD=WEEK STARTTIME=8:00:00 ENDTIME=17:00:00"},
	Good:       lint.Example{Maui: withoutWindow + "PERIOD=DAY STARTTIME=8:00:00 ENDTIME=17:00:00"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			periodName := cmp.Or(setting.SRCfg.Period.Get(r.Settings), "DAY")
			var ignoredNames []string
			for _, attribute := range r.Settings {
				if required := findRequiredPeriod(attribute); required != "" && required != periodName {
					ignoredNames = append(ignoredNames, attribute.Name)
				}
			}
			if ignoredNames == nil {
				continue
			}
			first := r.Find(ignoredNames[0])
			finding := diag.Finding{
				Range:   first.Range,
				Message: fmt.Sprintf("with PERIOD=%s, reservation %q ignores its %s", periodName, r.Name, strings.Join(ignoredNames, ", ")),
				Label:   fmt.Sprintf("read only with PERIOD=%s", findRequiredPeriod(*first)),
				Help:    "set that PERIOD, or remove the ignored attributes",
			}
			period, start, end := r.Window()
			if end-start == period && (period != policy.Day || !setting.SRCfg.Days.IsSet(r.Settings)) {
				finding.Message += ", and reserves its nodes all the time"
			}
			p.Report(lint.AddRelated(finding, setting.SRCfg.Period.GetRange(r.Settings), "its PERIOD"))
		}
	},
}

// findRequiredPeriod returns the PERIOD, "DAY" or "WEEK", under which Maui reads attribute of a standing reservation. It
// returns "" unless attribute is a list of days or a time that narrows the reservation's window.
func findRequiredPeriod(attribute policy.Setting) policy.Text {
	days, _ := attribute.Value.(policy.List)
	offset, _ := attribute.Value.(policy.Duration)
	keys := &setting.SRCfg
	switch name := attribute.Name; {
	case name == keys.Days.Name && len(days) < len(recurrence.Weekdays) && !slices.Contains(days, "ALL"),
		name == keys.StartTime.Name && offset != 0,
		name == keys.EndTime.Name && offset != 0 && offset != policy.Day:
		return "DAY"
	case name == keys.WStartTime.Name && offset != 0,
		name == keys.WEndTime.Name && offset != 0 && offset != policy.Week:
		return "WEEK"
	}
	return ""
}
