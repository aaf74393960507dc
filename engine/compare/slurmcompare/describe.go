package slurmcompare

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// maxListLength is the length in bytes above which a message truncates a list of names.
const maxListLength = 80

// describeChange sets the Key, Message and Scope of a change.
func (c *comparer) describeChange(group *changeGroup, change *behavior.Change) {
	amounts := group.describeAmounts()
	submitters := collectSubmitterLabels(slices.Collect(maps.Keys(group.targets)))
	credentials := submitters.describeRestrictions(c.collectAllSubmitters(group))
	subject := "jobs"
	if request := group.witness[oldSide].Request; len(amounts) == 0 && len(request.Args()) > group.target.CountOptions() {
		subject = "some jobs"
	}
	if len(amounts) > 0 {
		subject += " with " + strings.Join(amounts, " and ")
	}
	change.Scope = strings.Join(slices.Concat(amounts, credentials), ", ")
	lostHosts := listExclusiveHosts(group.placements, oldSide)
	gainedHosts := listExclusiveHosts(group.placements, newSide)
	change.SetMessage(strings.Join(append([]string{subject}, credentials...), " "), group.describeOutcome(lostHosts, gainedHosts))

	// The key is a stored format. It depends on no line number or message, and changes with the extent.
	encodeKey := func(subjects []string) string {
		extent := fmt.Append(nil, change.Witness, subjects, group.detail, submitters.users, submitters.groups, submitters.qosNames, lostHosts, gainedHosts)
		return fmt.Sprintf("%s:slurm:%s:%.6x", group.kind, group.partition, sha256.Sum256(extent))
	}
	redactedSubjects, subjects := change.ListSubjects()
	change.Key = encodeKey(redactedSubjects)
	change.UnredactedKey = encodeKey(subjects)
}

// describeAmounts returns a phrase, such as "--time above 10:00:00", for each amount that all jobs of the change exceed. It
// omits the task count unless all jobs have --nodes, and memory unless all request it with the same option.
func (g *changeGroup) describeAmounts() (phrases []string) {
	addPhrase := func(axis int, format string, formatAmount func(int64) string) {
		if low := g.bounds[axis].Low; low > 1 {
			phrases = append(phrases, fmt.Sprintf(format, formatAmount(low-1)))
		}
	}
	formatCount := func(count int64) string { return strconv.FormatInt(count, 10) }
	addPhrase(slurmprove.NodesAxis, "--nodes above %s", formatCount)
	if g.bounds[slurmprove.NodesAxis].Low != space.Unset {
		addPhrase(slurmprove.TasksAxis, "--ntasks-per-node above %s", formatCount)
	}
	addPhrase(slurmprove.GresAxis, "a --gres count above %s", formatCount)
	if len(g.memory) == 1 {
		addPhrase(slurmprove.MemoryAxis, "--"+g.witness[oldSide].Request.Memory.Basis.GetOptionName()+" above %s", slurm.FormatMiB)
	}
	addPhrase(slurmprove.MinutesAxis, "--time above %s", slurm.FormatMinutes)
	return phrases
}

// submitterSet is the sorted names of the submitters of some targets.
type submitterSet struct {
	users    []string // "USER", or "USER (account ACCOUNT)" if that is not the default one
	groups   []string
	qosNames []string // "" for none
}

// collectSubmitterLabels returns the sorted, distinct labels of the users, groups and QOS that targets stand for. That of a
// user with an account is "USER (account ACCOUNT)".
func collectSubmitterLabels(targets []*target) (set submitterSet) {
	isVisited := map[*slurmprove.Submitter]bool{}
	for _, t := range targets {
		set.groups = append(set.groups, t.EquivalentGroups...)
		set.qosNames = append(set.qosNames, t.QOS)
		if isVisited[t.submitter] {
			continue
		}
		isVisited[t.submitter] = true
		for _, member := range t.submitter.Members {
			if member.Account == "" {
				set.users = append(set.users, member.User)
			} else {
				set.users = append(set.users, fmt.Sprintf("%s (account %s)", member.User, member.Account))
			}
		}
	}
	for _, names := range []*[]string{&set.users, &set.groups, &set.qosNames} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return set
}

// accessKey is equal for submissions to one entry that every access list treats alike.
type accessKey struct {
	class  int // Submitter.AccessClass
	groups string
}

// collectAllSubmitters returns the users and groups that some site lets submit to the partition or queue that the
// witness of group names. It caches the result.
func (c *comparer) collectAllSubmitters(group *changeGroup) submitterSet {
	entry := group.target.Partition
	if _, isCached := c.submittersByEntry[entry]; !isCached {
		var targets []*target
		groups := c.prover.ListAllowedGroups(entry)
		isDeniedByAccess := map[accessKey]bool{}
		for _, submitter := range c.submitters {
			for _, variant := range c.prover.ListGroupVariants(submitter, entry, "", groups) {
				key := accessKey{class: submitter.AccessClass, groups: strings.Join(variant.Groups, "\n")}
				if _, isKnown := isDeniedByAccess[key]; !isKnown {
					isDeniedByAccess[key] = c.prover.IsDeniedEverywhere(variant.Submission)
				}
				if !isDeniedByAccess[key] {
					targets = append(targets, &target{GroupVariant: variant, submitter: submitter})
				}
			}
		}
		c.submittersByEntry[entry] = collectSubmitterLabels(targets)
	}
	return c.submittersByEntry[entry]
}

// describeRestrictions returns a phrase such as "by user ana" for the users and for the groups if s has fewer than all, the set
// of everyone who may submit. It adds one for the QOS if every request of s has --qos.
func (s submitterSet) describeRestrictions(all submitterSet) (phrases []string) {
	addPhrase := func(preposition, noun string, names, allNames []string) {
		excluded := slices.DeleteFunc(slices.Clone(allNames), func(name string) bool {
			_, isIncluded := slices.BinarySearch(names, name)
			return isIncluded
		})
		switch {
		case len(excluded) == 0:
		case slices.Contains(names, space.UnlistedSubmitter):
			phrases = append(phrases, fmt.Sprintf("%s any %s but %s", preposition, noun, formatNames(excluded)))
		case !slices.Contains(names, ""):
			phrases = append(phrases, fmt.Sprintf("%s %s %s", preposition, noun, formatNames(names)))
		}
	}
	addPhrase("by", "user", s.users, all.users)
	addPhrase("in", "group", s.groups, all.groups)
	addPhrase("with", "--qos", s.qosNames, []string{""})
	return phrases
}

// formatNames joins names with commas, truncated to maxListLength.
func formatNames(names []string) string {
	return diag.TruncateList(strings.Join(names, ","), maxListLength)
}

// describeOutcome returns the predicate of a change's message, such as "are now rejected". lostHosts and gainedHosts
// are the nodes that no longer fit, or now fit, the jobs of a Moved change.
func (g *changeGroup) describeOutcome(lostHosts, gainedHosts []string) string {
	switch g.kind {
	case behavior.Rejected:
		return "are now rejected"
	case behavior.Stuck:
		if g.witness[oldSide].Presumed == engine.Runs {
			return "now stay pending and never start"
		}
		return "are now accepted, but never start"
	case behavior.Rerouted:
		return fmt.Sprintf("now go to partition %q", g.detail)
	case behavior.Moved:
		var clauses []string
		if len(lostHosts) > 0 {
			clauses = append(clauses, "can no longer run on "+diag.TruncateList(hostlist.Compress(lostHosts), maxListLength))
		}
		if len(gainedHosts) > 0 {
			clauses = append(clauses, "can now run on "+diag.TruncateList(hostlist.Compress(gainedHosts), maxListLength))
		}
		return strings.Join(clauses, ", and ")
	case behavior.Defaulted:
		format := "now get the %s %s instead of %s"
		if g.concernsNodes() {
			format = "are now allocated %s=%s instead of %s"
		}
		return fmt.Sprintf(format, g.detail, formatDefault(&g.witness[newSide], g.detail), formatDefault(&g.witness[oldSide], g.detail))
	case behavior.Accepted:
		return "are now accepted"
	case behavior.Unstuck:
		return "can now start"
	default:
		return "never started, and are now rejected"
	}
}
