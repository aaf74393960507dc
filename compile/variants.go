package compile

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/expand"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// UnknownVariantError reports that a site does not declare the selected variant.
type UnknownVariantError struct {
	Name     string
	Declared []string
}

func (e *UnknownVariantError) Error() string {
	if len(e.Declared) == 0 {
		return fmt.Sprintf("the site has no variant %q: it declares none", e.Name)
	}
	return fmt.Sprintf("the site has no variant %q: choose from %s, %s", e.Name, expand.BaseVariant, strings.Join(e.Declared, ", "))
}

// LoadVariant is Load for one variant of a policy. An empty variant selects none.
func LoadVariant(fsys fs.SubFS, variant string, paths ...string) (*Site, error) {
	inputs, err := source.CollectInputs(fsys, paths)
	if err != nil {
		return nil, err
	}
	return LoadInputs(SelectVariant(inputs, variant))
}

// SelectVariant returns a copy of inputs for which LoadInputs compiles the named variant.
func SelectVariant(inputs []source.Input, variant string) []source.Input {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].Variant = variant
	}
	return inputs
}

// LoadAllVariants returns the site without a variant, followed by each of its variants. If inputs select a variant,
// it returns only that one.
func LoadAllVariants(inputs []source.Input) ([]*Site, error) {
	first, err := LoadInputs(inputs)
	if err != nil {
		return nil, err
	}
	sites := []*Site{first}
	if getSelectedVariant(inputs) != "" {
		return sites, nil
	}
	for _, variant := range first.Variants {
		site, err := LoadInputs(SelectVariant(inputs, variant))
		if err != nil {
			return nil, err
		}
		sites = append(sites, site)
	}
	return sites, nil
}

// getSelectedVariant returns the variant that SelectVariant has stored in inputs, or "".
func getSelectedVariant(inputs []source.Input) string {
	if i := slices.IndexFunc(inputs, func(input source.Input) bool { return input.Variant != "" }); i >= 0 {
		return inputs[i].Variant
	}
	return ""
}

// checkVariant returns an error if the site does not declare its variant. It returns nil for expand.BaseVariant, and for a
// policy with a syntax error, which may hide the declaration.
func (site *Site) checkVariant() error {
	hasSyntaxError := slices.ContainsFunc(site.Findings, func(finding diag.Finding) bool { return finding.Rule == "syntax" })
	if site.Variant == expand.BaseVariant || slices.Contains(site.Variants, site.Variant) || hasSyntaxError {
		return nil
	}
	return &UnknownVariantError{Name: site.Variant, Declared: site.Variants}
}
