package main

import (
	"errors"

	"github.com/spf13/cobra"
)

const variantFlagName = "variant"

// variantName is the value of --variant. It rejects "", which an unset shell variable would give: apply must not
// fall back to the policy without a variant.
type variantName string

func (v *variantName) String() string { return string(*v) }
func (v *variantName) Type() string   { return "string" }

func (v *variantName) Set(name string) error {
	if name == "" {
		return errors.New("name a variant, or default for the policy without one")
	}
	*v = variantName(name)
	return nil
}

// addVariantFlags adds --variant to the subcommands of root that compile a policy.
func addVariantFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "check", "test":
			cmd.Flags().Var(new(variantName), variantFlagName, "only the policy's variant `NAME`, or default for none (default: all)")
		case "build", "explain", "simulate", "compare", "plan", "apply", "doctor", "run", "filter", "export":
			cmd.Flags().Var(new(variantName), variantFlagName, "use the policy's variant `NAME`")
		}
	}
}

// getVariant returns the value of --variant, or "".
func getVariant(cmd *cobra.Command) string { return cmd.Flag(variantFlagName).Value.String() }
