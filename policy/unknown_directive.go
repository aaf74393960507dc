package policy

import (
	"slices"
	"strings"
)

// unknownDirectivePrefix starts the comment by which import records the resources that it could not
// read: "# qpolicy: unknown procct, neednodes".
const unknownDirectivePrefix = "# qpolicy: unknown "

// FormatUnknownDirective returns the comment line that names the resources that the cluster hides, or "".
func (c *Cluster) FormatUnknownDirective() string {
	var resources []string
	if c.HidesProcct {
		resources = append(resources, "procct")
	}
	if c.HidesNeednodes {
		resources = append(resources, "neednodes")
	}
	if resources == nil {
		return ""
	}
	return unknownDirectivePrefix + strings.Join(resources, ", ") + " -- plan and apply never unset what is named here\n"
}

// ApplyUnknownDirective sets HidesProcct and HidesNeednodes if text has a comment line that names them.
// It reports whether text has such a line.
func (c *Cluster) ApplyUnknownDirective(text string) (found bool) {
	for line := range strings.Lines(text) {
		arguments, isDirective := strings.CutPrefix(strings.TrimSpace(line), unknownDirectivePrefix)
		if !isDirective {
			continue
		}
		list, _, _ := strings.Cut(arguments, "--")
		resources := strings.Fields(strings.ReplaceAll(list, ",", " "))
		hasProcct := slices.Contains(resources, "procct")
		hasNeednodes := slices.Contains(resources, "neednodes")
		c.HidesProcct = c.HidesProcct || hasProcct
		c.HidesNeednodes = c.HidesNeednodes || hasNeednodes
		found = found || hasProcct || hasNeednodes
	}
	return found
}
