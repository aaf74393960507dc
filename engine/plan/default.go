package plan

import (
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// parseDefault converts text, a default in the catalogue, to a value of entry's type. It returns nil if text is "", or an
// invalid time. A number that does not parse is returned as Text.
func parseDefault(entry *schema.Setting, text string) policy.Value {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return nil
	case entry.Type == schema.Boolean:
		return policy.Bool(strings.EqualFold(text, "true"))
	case entry.Type == schema.Time && text == "INFINITY":
		return policy.Forever
	case entry.Type == schema.Time:
		if seconds, ok := schema.ParseTime(text); ok {
			return policy.Duration(seconds)
		}
		return nil
	case entry.Type == schema.Integer && err == nil:
		return policy.Int(number)
	case entry.Type == schema.Float && err == nil:
		return policy.Float(number)
	}
	return policy.Text(text)
}
