package partition

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var noTimeLimit = &lint.Rule{
	Name:     "slurm-no-default-time",
	Severity: diag.Warning,
	Summary:  "A partition has no DefaultTime.",
	Effect: "A job without --time gets MaxTime, so backfill cannot start it early. If MaxTime is unlimited, the job overlaps every future " +
		"reservation and pends until it has passed. The finding is a note if the line states a MaxTime.",
	Fix:  "Set DefaultTime.",
	Bad:  lint.Example{Slurm: exampleBatch},
	Good: lint.Example{Slurm: exampleBatch + "DefaultTime=01:00:00"},
	Run:  checkDefaultTime,
}

// mayHaveWallLimit reports whether a QOS or an association could give a time limit to a job without --time in partition. It is
// true if limits are enforced and the QOS are not known.
func mayHaveWallLimit(p *lint.Pass, partition *config.Partition) bool {
	resolved := p.SlurmConfig()
	if !resolved.Enforcement.Limits || !resolved.Enforcement.HasDatabase {
		return false
	}
	return !p.Slurm.LoadedFiles.Has(slurm.DatabaseDump) || len(p.Slurm.Database.QOS) == 0 || partition.QOS != nil && partition.QOS.MaxWallPerJob.IsSet ||
		defaultJobsHaveWallLimit.Get(p)
}

var defaultJobsHaveWallLimit = &lint.Analysis[bool]{Compute: func(p *lint.Pass) bool {
	resolved := p.SlurmConfig()
	return slices.ContainsFunc(resolved.Associations, func(association *config.Association) bool {
		qos := resolved.FindQOS(association.GetDefaultQOS())
		return association.MaxWallPerJob.IsSet || qos != nil && qos.MaxWallPerJob.IsSet
	})
}}

// checkDefaultTime reports each partition in which a job without --time gets MaxTime or no limit, as neither
// DefaultTime nor a limit of the database applies.
func checkDefaultTime(p *lint.Pass) {
	var unlimited, stated conf.Group
	for _, partition := range p.SlurmConfig().Partitions {
		if keys.DefaultTime.IsSet(partition.Settings) || partition.NodeCount == 0 || mayHaveWallLimit(p, partition) {
			continue
		}
		group, effect := &stated, "gets all of MaxTime, so backfill rarely starts it early"
		if partition.MaxTime.Value == slurm.Unlimited {
			effect = "has no time limit, so any future reservation of its nodes keeps it pending"
		}
		if !keys.MaxTime.IsSet(partition.Settings) && !conf.HasSubmitPlugin(p.Slurm) {
			group = &unlimited
		}
		group.Add(func() diag.Finding {
			return diag.Finding{
				Range:   partition.Range,
				Message: fmt.Sprintf("in partition %q, a job without --time %s", partition.Name, effect),
				Help:    "set DefaultTime",
			}
		})
	}
	unlimited.Report(p)
	stated.ReportAs(p, diag.Note)
}

var timeAmbiguous = &lint.Rule{
	Name:     "slurm-time-ambiguous",
	Severity: diag.Warning,
	Summary:  "A time looks like hours or days, but Slurm reads it as minutes.",
	Effect:   "A bare number is minutes, and a time with one colon is minutes:seconds. So MaxTime=24:00 is 24 minutes, and PriorityDecayHalfLife=7 is 7 minutes.",
	Fix:      "Write HH:MM:SS or DAYS-HH.",
	Bad:      lint.Example{Slurm: exampleBatch + "DefaultTime=10 MaxTime=24:00"},
	Good:     lint.Example{Slurm: exampleBatch + "DefaultTime=10 MaxTime=24:00:00"},
	Run: func(p *lint.Pass) {
		if p.Intent == nil { // a policy's durations have units
			checkTimeSpellings(p)
			checkPriorityPeriods(p)
		}
	},
}

var (
	// usualHours matches the counts that are usual for hours and unusual for minutes.
	usualHours = regexp.MustCompile(`^(0?[1-46-8]|12|24|36|48|72|96|144|168|336)(:\d\d)?$`)
	oneColon   = regexp.MustCompile(`^\d+:\d\d$`)
)

// checkTimeSpellings reports the time limits of partitions and QOS that count minutes and were probably meant as hours, such as
// 24 or 48:00.
func checkTimeSpellings(p *lint.Pass) {
	var probable, possible conf.Group
	isChecked := map[diag.Range]bool{}
	checkTime := func(name string, source diag.Range, isMaximum bool) {
		if !source.IsValid() || isChecked[source] {
			return
		}
		isChecked[source] = true
		isUsual, hasOneColon := usualHours.MatchString(source.Text()), oneColon.MatchString(source.Text())
		if !hasOneColon && (!isUsual || !isMaximum) {
			return
		}
		group := &possible
		if isUsual && isMaximum && (hasOneColon || source.Len() > 1) {
			group = &probable
		}
		group.Add(func() diag.Finding {
			count, _, _ := source.Cut(":")
			return diag.Finding{
				Range:   source,
				Message: fmt.Sprintf("%s=%s counts minutes, not hours", name, source.Text()),
				Help:    fmt.Sprintf("write %[1]s:00:00 for hours, or 00:%[1]s:00 for minutes", count.Text()),
			}
		})
	}
	for _, partition := range p.Slurm.Partitions {
		checkTime(keys.MaxTime.Name, keys.MaxTime.GetRange(partition.Settings), true)
		checkTime(keys.DefaultTime.Name, keys.DefaultTime.GetRange(partition.Settings), false)
	}
	for _, qos := range p.Slurm.Database.QOS { // sacctmgr dump prints minutes, so a bare number is no evidence
		checkTime("MaxWall", qos.MaxWallPerJob.Range, false)
	}
	probable.Report(p)
	possible.ReportAs(p, diag.Note)
}

// checkPriorityPeriods reports a PriorityDecayHalfLife or PriorityMaxAge that counts minutes and was probably meant as
// days.
func checkPriorityPeriods(p *lint.Pass) {
	for _, key := range []setting.Key[policy.Duration]{setting.Slurm.PriorityDecayHalfLife, setting.Slurm.PriorityMaxAge} {
		s := key.Find(p.Slurm.Parameters)
		if period := key.Get(p.Slurm.Parameters); s != nil && period > 0 && period <= 90*policy.Minute &&
			!strings.Contains(s.Range.Text(), "-") && strings.Count(s.Range.Text(), ":") < 2 {
			conf.ReportSettings(p, fmt.Sprintf("%s=%s counts minutes, not days", key.Name, s.Range.Text()),
				fmt.Sprintf("write %d-0 for days", period/policy.Minute), s)
		}
	}
}

var backfillWindowShort = &lint.Rule{
	Name:     "slurm-backfill-window-short",
	Severity: diag.Warning,
	Summary:  "bf_window, one day by default, is shorter than a partition's MaxTime.",
	Effect:   "Backfill reserves no nodes for a job that cannot start within the window, so smaller jobs can delay a large job indefinitely.",
	Fix:      "Set bf_window in SchedulerParameters to the longest MaxTime, in minutes, and raise bf_resolution with it.",
	Bad:      lint.Example{Slurm: exampleBatch + "DefaultTime=60 MaxTime=7-0"},
	Good:     lint.Example{Slurm: exampleBatch + "DefaultTime=60 MaxTime=7-0\nSchedulerParameters=bf_window=10080,bf_resolution=600"},
	Run:      checkBackfillWindow,
}

// The default and the maximum of bf_window, in minutes.
const (
	defaultBackfillWindow = 24 * 60
	maxBackfillWindow     = 30 * 24 * 60
)

// checkBackfillWindow reports a bf_window that is below the longest finite MaxTime of a partition with several nodes. It
// reports nothing unless SchedulerType is sched/backfill, nor if build derived the settings to emulate Torque and Maui.
func checkBackfillWindow(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	window, isSet := conf.LookupOption(setting.Slurm.SchedulerParameters.Get(parameters), "bf_window")
	if !isSet {
		window = defaultBackfillWindow
	}
	var longest *config.Partition
	for _, partition := range p.SlurmConfig().Partitions {
		if limit := partition.MaxTime.Value; limit != slurm.Unlimited && partition.NodeCount > 1 && (longest == nil || limit > longest.MaxTime.Value) {
			longest = partition
		}
	}
	if longest == nil || setting.Slurm.SchedulerType.Get(parameters) != "sched/backfill" || p.Slurm.HasDerivedSettings() {
		return
	}
	if needed := min(longest.MaxTime.Value, maxBackfillWindow); window < needed {
		conf.ReportSettings(p, fmt.Sprintf("backfill plans %s ahead, but jobs of partition %q run for up to %s, so a large job can be delayed indefinitely",
			slurm.FormatMinutes(window), longest.Name, slurm.FormatMinutes(longest.MaxTime.Value)),
			fmt.Sprintf("add bf_window=%d to SchedulerParameters", needed), keys.MaxTime.Find(longest.Settings), setting.Slurm.SchedulerParameters.Find(parameters))
	}
}
