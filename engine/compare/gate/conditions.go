// Package gate implements "compare --fail-on": it finds the effects of a change that violate the chosen
// conditions, and matches them against the site's acknowledgements.
package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Condition is a class of effects that can fail a comparison. The name of a metrics.WaitMetric is also one.
type Condition string

// The conditions that take no threshold.
const (
	LostAccess Condition = "lost-access" // a job that ran is rejected or deleted
	Stuck      Condition = "stuck"       // a job is accepted and never starts
	Unknown    Condition = "unknown"     // the proof does not cover a difference
	Any        Condition = "any"         // the sites are not proved equivalent
	None       Condition = "none"        // matches nothing
)

// Conditions is a parsed --fail-on value.
type Conditions struct {
	enabled    []Condition
	thresholds []waitThreshold
}

// waitThreshold is the maximum increase of a wait metric, either absolute or relative to the old value.
type waitThreshold struct {
	metric      metrics.WaitMetric
	text        string // as given: "30m" or "20%"
	isRelative  bool
	maxIncrease policy.Duration
	maxFraction float64
}

// minWaitIncrease is the increase that a relative threshold ignores, such as from 10s to 30s.
const minWaitIncrease = policy.Minute

// isExceeded reports whether the increase from oldWait to newWait is above the threshold. A relative threshold ignores an
// increase of up to minWaitIncrease.
func (t waitThreshold) isExceeded(oldWait, newWait policy.Duration) bool {
	increase := newWait - oldWait
	if t.isRelative {
		return increase > minWaitIncrease && float64(increase) > t.maxFraction*float64(oldWait)
	}
	return increase > t.maxIncrease
}

// ParseConditions parses values such as "stuck", "wait=30m" and "p95-wait=20%".
func ParseConditions(values []string) (Conditions, error) {
	validNames := []string{string(LostAccess), string(Stuck), string(Unknown), string(Any), string(None), "wait"}
	waitMetrics := map[string]metrics.WaitMetric{"wait": metrics.ListWaitMetrics()[0]} // the mean
	for _, metric := range metrics.ListWaitMetrics() {
		validNames = append(validNames, metric.Name)
		waitMetrics[metric.Name] = metric
	}
	choices := "choose from " + strings.Join(validNames, ", ")
	if len(values) == 0 {
		return Conditions{}, fmt.Errorf("missing condition: %s", choices)
	}
	var conditions Conditions
	for _, value := range values {
		name, thresholdText, hasThreshold := strings.Cut(strings.TrimSpace(value), "=")
		metric, isWait := waitMetrics[name]
		switch {
		case !slices.Contains(validNames, name):
			return Conditions{}, fmt.Errorf("unknown condition %q: %s", name, cmp.Or(diag.FormatSuggestion(name, validNames), choices))
		case isWait:
			threshold, ok := parseThreshold(metric, thresholdText)
			if !ok {
				return Conditions{}, fmt.Errorf("%s needs a maximum increase, as in %[1]s=30m or %[1]s=20%%", name)
			}
			conditions.thresholds = append(conditions.thresholds, threshold)
		case hasThreshold:
			return Conditions{}, fmt.Errorf("%s takes no threshold", name)
		case Condition(name) == None && len(values) > 1:
			return Conditions{}, fmt.Errorf("%s cannot be combined with other conditions", name)
		default:
			conditions.enabled = append(conditions.enabled, Condition(name))
		}
	}
	return conditions, nil
}

// parseThreshold parses a maximum increase of metric, such as "30m" or "20%", and reports whether it is valid.
func parseThreshold(metric metrics.WaitMetric, text string) (waitThreshold, bool) {
	if number, isRelative := strings.CutSuffix(text, "%"); isRelative {
		percent, err := strconv.ParseFloat(number, 64)
		isValid := err == nil && percent >= 0 && !math.IsInf(percent, 0)
		return waitThreshold{metric: metric, text: text, isRelative: true, maxFraction: percent / 100}, isValid
	}
	maxIncrease, isValid := policy.ParseDuration(text)
	return waitThreshold{metric: metric, text: text, maxIncrease: maxIncrease}, isValid
}

// NeedsWorkload reports whether some condition can only be evaluated on a replayed workload.
func (c Conditions) NeedsWorkload() bool { return len(c.thresholds) > 0 }

// isEnabled reports whether a violation of condition fails the comparison: c lists it or Any, or has a threshold for that wait
// metric.
func (c Conditions) isEnabled(condition Condition) bool {
	hasMetric := func(threshold waitThreshold) bool { return Condition(threshold.metric.Name) == condition }
	return slices.Contains(c.enabled, condition) || slices.Contains(c.enabled, Any) || slices.ContainsFunc(c.thresholds, hasMetric)
}
