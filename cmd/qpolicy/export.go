package main

import (
	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/maui"
)

func newExportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export [SITE...]",
		Short:   "Print the effective configuration of a site, as JSON",
		Example: `  qpolicy export policy/ | jq -r '.queues[].name'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			heapbudget.SetBudget(defaultHeapBudget)
			site, err := newSiteLoader(cmd).Load(defaultToWorkingDirectory(args))
			if err != nil {
				return err
			}
			if site.IsNativeSlurm() {
				return format.WriteJSON(cmd.OutOrStdout(), export.NewSlurmSite(site.Slurm))
			}
			return format.WriteJSON(cmd.OutOrStdout(), export.NewSite(maui.New(site.Cluster)))
		},
	}
}
