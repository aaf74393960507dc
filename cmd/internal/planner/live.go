package planner

import (
	"bytes"
	"context"
	"fmt"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/rawstate"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
)

// Refresh reads the cluster again into p.Live and p.Reservations. It fails if the configuration or the reservations that
// qpolicy created differ from those that the proposal was computed from. Offline marks and notes of nodes may differ.
func (p *Proposal) Refresh(ctx context.Context, cluster client.Cluster) error {
	current, err := p.ReadConfiguration(ctx, cluster)
	if err != nil {
		return err
	}
	const message = "the cluster has changed since the plan was made (%s): run this again"
	for _, difference := range rawstate.Compare(rawstate.Parse(p.Live), rawstate.Parse(current)) {
		if !difference.IsNodeMark() {
			return fmt.Errorf(message, difference.FormatObject())
		}
	}
	if !bytes.Equal(current.MauiText, p.Live.MauiText) {
		return fmt.Errorf(message, current.MauiPath)
	}
	if current.MauiPath != "" && !p.refreshReservations(ctx, cluster) {
		return fmt.Errorf(message, "Maui's reservations")
	}
	p.Live = current
	return nil
}

// ReadConfiguration reads the cluster with the proposal's maui.cfg, which for a restore is at the backup's path.
func (p *Proposal) ReadConfiguration(ctx context.Context, cluster client.Cluster) (client.Configuration, error) {
	cluster.MauiPath = p.Live.MauiPath
	return cluster.ReadConfiguration(ctx)
}

// LoadCluster parses a configuration in the same way as LiveCluster was parsed: for a restore, attributes keep the text
// that the server printed.
func (p *Proposal) LoadCluster(configuration client.Configuration) (*policy.Cluster, error) {
	if p.Target != nil {
		return loadLiteralCluster(configuration)
	}
	site, err := configuration.LoadSite()
	if err != nil {
		return nil, err
	}
	return site.Cluster, nil
}

// ParseDrift returns the parameters whose value in showconfig differs from that in configured, the parsed maui.cfg. It
// returns nil if showconfig is empty or cannot be parsed.
func (p *Proposal) ParseDrift(configured *policy.Cluster, showconfig client.Showconfig) []plan.Drift {
	running, err := showconfig.LoadCluster()
	if err != nil {
		return nil
	}
	return p.findDrift(configured, running)
}
