package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	rulesreport "github.com/qpolicy/qpolicy/emit/report/rules"
)

func newRulesCommand() *cobra.Command {
	allRules := slices.Concat(rules.All(), doctor.ListRules())
	cmd := &cobra.Command{
		Use:       "rules [NAME]",
		Short:     "List the rules of check and doctor, or explain one",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: lint.ListRuleNames(allRules),
	}
	format := addFormatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selected := allRules
		text := rulesreport.RenderList(allRules)
		if len(args) == 1 {
			rule, err := lint.FindRule(allRules, args[0])
			if err != nil {
				return err
			}
			selected = []*lint.Rule{rule}
			text = rulesreport.RenderDetails(rule)
		}
		if *format == "json" {
			return rulesreport.WriteJSON(cmd.OutOrStdout(), selected)
		}
		_, err := io.WriteString(cmd.OutOrStdout(), text)
		return err
	}
	return cmd
}
