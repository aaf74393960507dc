package daemon

import (
	"errors"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/checkpoint"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// loadSite loads the site, replaces the current one, and clears the cache of Maui's checkpoint. It fails for a site without a
// Maui configuration. Unsupported settings are an error with StartJobs, and warnings otherwise. After an error, the current
// site is unchanged.
func (s *scheduler) loadSite() error {
	site, err := s.LoadSite()
	if err != nil {
		return err
	}
	if !site.Cluster.LoadedComponents.Has(policy.MauiComponent) {
		return errors.New("the site has no scheduling policy: give a .qp policy or a maui.cfg")
	}
	unsupported := listUnsupportedSettings(site)
	if s.StartJobs && len(unsupported) > 0 {
		return fmt.Errorf("%w: run does not model these settings:\n  %s", ErrRefused, strings.Join(unsupported, "\n  "))
	}
	for _, description := range unsupported {
		s.Log.Warn("not modelled, so --start-jobs would refuse", "setting", description)
	}
	s.site = site.Cluster
	s.checkpoints = checkpoint.Cache{} // the site may name another CHECKPOINTFILE
	return nil
}

// listUnsupportedSettings describes, with file and line, each setting that Maui acts on and run does not.
func listUnsupportedSettings(site *compile.Site) []string {
	var descriptions []string
	for _, unsupported := range coverage.ListUnsupported(site.Cluster, schema.LiveScheduling) {
		descriptions = append(descriptions, format.SanitizeText(fmt.Sprintf("%s: %s", unsupported.Range, unsupported)))
	}
	for _, statement := range site.StatementLog.ListUnsupported() {
		descriptions = append(descriptions, format.SanitizeText(fmt.Sprintf("%s: %s", statement.Range, statement.Message)))
	}
	return descriptions
}
