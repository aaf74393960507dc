// Package planner computes the proposal that plan prints and apply executes: the changes from a running cluster, or
// from saved files, to a site or a backup. It changes nothing on the cluster.
package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/maui"
	planreport "github.com/qpolicy/qpolicy/emit/plan"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// ErrNothingToCompare is returned if the site and the live state have no component in common.
var ErrNothingToCompare = errors.New("nothing to compare: neither the server, the nodes nor maui.cfg is in both the site and the live state")

// Proposal is a plan, with the states that it leads from and to.
type Proposal struct {
	planreport.Report
	IsRollback bool // the proposal undoes the last apply, whose backup is Target

	Live           client.Configuration // empty if the live state was read from files
	Showconfig     client.Showconfig    // "" if Maui did not answer
	LiveCluster    *policy.Cluster
	DesiredCluster *policy.Cluster
	Reservations   ReservationState
	Target         *backup.Backup // the backup to restore exactly; nil if the target is a site

	hasUnreadMauiLines bool // the live maui.cfg has statements, such as an #INCLUDE, that were not read
}

// ProposeFromFiles returns the proposal that changes live, which was read from files, to desired. It can be printed,
// but not executed. If mauiPath is not "", it first modifies live: that file replaces its Maui configuration, its
// statement log and its files.
func ProposeFromFiles(live *compile.Site, mauiPath string, desired *compile.Site) (*Proposal, error) {
	if mauiPath != "" {
		text, err := source.ReadBytes(osfs.FS{}, mauiPath)
		if err != nil {
			return nil, err
		}
		mauiSite, err := client.Configuration{MauiPath: mauiPath, MauiText: text}.LoadSite()
		if err != nil {
			return nil, err
		}
		live.Cluster.Maui = mauiSite.Cluster.Maui
		live.Cluster.LoadedComponents |= policy.MauiComponent
		live.StatementLog = mauiSite.StatementLog
		live.Files = mauiSite.Files
	}
	proposal, err := newProposal(live, desired, getMauiText(live.Cluster))
	if err != nil {
		return nil, err
	}
	return proposal, proposal.addFileReservations(live, desired)
}

// ProposeLive returns the proposal that changes a running cluster, whose configuration is live, to desired. If live has a
// maui.cfg, it also queries Maui for its dated reservations and for parameters that differ from that file. If Maui does not
// answer, that is no error, and the plan notes what it could not compare.
func ProposeLive(ctx context.Context, cluster client.Cluster, live client.Configuration, desired *compile.Site) (*Proposal, error) {
	liveSite, err := live.LoadSite()
	if err != nil {
		return nil, err
	}
	proposal, err := newProposal(liveSite, desired, string(live.MauiText))
	if err != nil {
		return nil, err
	}
	proposal.Live = live
	proposal.hasUnreadMauiLines = len(liveSite.ListUnsupportedMauiStatements()) > 0
	if live.MauiPath == "" {
		return proposal, nil
	}
	calls, hasCalls, err := build.ListSetresCalls(desired)
	if err != nil {
		return nil, err
	}
	proposal.Showconfig, err = cluster.ReadShowconfig(ctx)
	proposal.addLiveReservations(ctx, cluster, calls, hasCalls)
	if !desired.Cluster.LoadedComponents.Has(policy.MauiComponent) {
		return proposal, nil
	}
	var running *policy.Cluster
	if err == nil {
		running, err = proposal.Showconfig.LoadCluster()
	}
	if err != nil {
		note := plan.Note{Text: fmt.Sprintf("the parameters of the running Maui are unknown (%v)", err)}
		proposal.Changes.Skipped = append(proposal.Changes.Skipped, note)
		return proposal, nil
	}
	proposal.Changes.AddDrift(proposal.findDrift(proposal.LiveCluster, running), proposal.DesiredCluster, running)
	return proposal, nil
}

// findDrift returns the Maui parameters whose value in running, from showconfig, differs from that in configured, from
// maui.cfg. It omits those that an unread statement of maui.cfg may set.
func (p *Proposal) findDrift(configured, running *policy.Cluster) []plan.Drift {
	return slices.DeleteFunc(plan.FindDrift(configured, running), func(drift plan.Drift) bool { return p.hasUnreadMauiLines && drift.File == nil })
}

// newProposal computes the plan and its commands; mauiText is the live maui.cfg, which is replaced only if its
// meaning changes. It fails if the sites have no component in common, or if the server's release lacks an attribute.
func newProposal(live, desired *compile.Site, mauiText string) (*Proposal, error) {
	const comparableComponents = policy.ServerComponent | policy.NodesComponent | policy.MauiComponent
	if live.Cluster.LoadedComponents&desired.Cluster.LoadedComponents&comparableComponents == 0 {
		return nil, ErrNothingToCompare
	}
	proposal := &Proposal{LiveCluster: live.Cluster, DesiredCluster: copyWithUnknownDirectives(desired)}
	proposal.Changes = plan.Compute(proposal.LiveCluster, proposal.DesiredCluster)
	if err := checkAttributesExist(proposal.Changes); err != nil {
		return nil, err
	}
	proposal.OldMauiText = mauiText
	proposal.NewMauiText = mauiText
	if proposal.Changes.ChangesMaui() {
		proposal.NewMauiText = maui.FormatConfig(desired.Cluster)
		proposal.DroppedMauiLines = listUnsupportedMauiLines(live, desired)
	}
	return proposal, proposal.setCommands()
}

// checkAttributesExist fails if the server's release is known, and a step sets an attribute that this release lacks.
func checkAttributesExist(changes *plan.Changes) error {
	var missing []string
	for _, step := range changes.Steps {
		if step.Verb == qmgr.Set && torque.FindMissingEntry(changes.Version, step.Scope, step.Attribute) != nil {
			missing = append(missing, step.Attribute+" of "+planreport.FormatLabel(step.Scope, step.Object))
		}
	}
	if len(missing) == 0 || !changes.Version.IsKnown() {
		return nil
	}
	return fmt.Errorf("the server runs Torque %s, which does not have: %s", changes.Version, format.JoinTruncated(policy.Deduplicate(missing)))
}

// copyWithUnknownDirectives returns a shallow copy of the site's cluster, in which the resources that its "# qpolicy:
// unknown" comments name are marked as unreadable, so that the plan does not unset them.
func copyWithUnknownDirectives(site *compile.Site) *policy.Cluster {
	cluster := *site.Cluster
	for _, file := range site.Files {
		cluster.ApplyUnknownDirective(file.Text)
	}
	return &cluster
}

// setCommands appends the command of each step to Commands. It fails if any step cannot be formatted, because the other
// steps may not be safe without it.
func (p *Proposal) setCommands() error {
	for _, step := range p.Changes.Steps {
		command, err := FormatCommand(step)
		if err != nil {
			return fmt.Errorf("%s: %w", planreport.FormatLabel(step.Scope, step.Object), err)
		}
		p.Commands = append(p.Commands, command)
	}
	return nil
}

// FormatCommand returns the qmgr command for a step, or the pbsnodes command for a note that qmgr
// cannot quote.
func FormatCommand(step plan.Step) (string, error) {
	command, err := step.ToRequest().FormatArgument()
	if err != nil && step.SetsNodeNote() {
		return "pbsnodes -N " + qsub.Quote(step.Value.String()) + " " + step.Object, nil
	}
	return command, err
}

// listUnsupportedMauiLines returns the statements of either site whose effect a generated maui.cfg may lack.
func listUnsupportedMauiLines(live, desired *compile.Site) []string {
	var lines []string
	for _, statement := range slices.Concat(live.ListUnsupportedMauiStatements(), desired.ListUnsupportedMauiStatements()) {
		lines = append(lines, fmt.Sprintf("%s: %s", statement.Range, statement.Message))
	}
	return policy.Deduplicate(lines)
}

// getMauiText returns the text of the file that the cluster's first Maui parameter was read from. For a policy, or if there is
// no parameter, it returns a generated maui.cfg.
func getMauiText(cluster *policy.Cluster) string {
	if parameters := cluster.Maui.Parameters; len(parameters) > 0 {
		if file := parameters[0].Range.File; file != nil && !strings.HasSuffix(strings.TrimSuffix(file.Name, ".gz"), ".qp") {
			return file.Text
		}
	}
	return maui.FormatConfig(cluster)
}

// IsEmpty reports whether the proposal changes nothing.
func (p *Proposal) IsEmpty() bool { return p.Changes.IsEmpty() && !p.ReplacesMauiConfig() }

// ReplacesMauiConfig reports whether the text of maui.cfg changes.
func (p *Proposal) ReplacesMauiConfig() bool { return p.OldMauiText != p.NewMauiText }

// NeedsMauiRestart reports whether maui.cfg is replaced, or another change takes effect only when Maui restarts.
func (p *Proposal) NeedsMauiRestart() bool {
	return p.ReplacesMauiConfig() || p.Changes.NeedsRestart(plan.Maui)
}
