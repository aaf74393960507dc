package format

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/source"
)

// RenderSkips renders one line for each reason why part of the input was not read, with the first eight locations.
func RenderSkips(skips []source.Skip) string {
	const maxLocationCount = 8
	var reasons []string
	locationsByReason := map[string][]string{}
	for _, skip := range skips {
		if locationsByReason[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		locationsByReason[skip.Reason] = append(locationsByReason[skip.Reason], skip.FormatLocation())
	}
	var out strings.Builder
	for _, reason := range reasons {
		locations := locationsByReason[reason]
		list := strings.Join(locations[:min(len(locations), maxLocationCount)], ", ")
		if len(locations) > maxLocationCount {
			list += fmt.Sprintf(" and %d more", len(locations)-maxLocationCount)
		}
		out.WriteString(SanitizeText("skipped "+list+": "+reason) + "\n")
	}
	return out.String()
}
