package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/qpolicy/qpolicy/policy/schema"
)

// generateTables returns the source of catalogue.go.
func generateTables(decoded catalogue) string {
	var source strings.Builder
	source.WriteString("package schema\n\nvar settings = []Setting{\n")
	for _, entry := range decoded.settings {
		source.WriteString(formatLiteral(entry))
	}
	source.WriteString("}\n\nvar unsupportedSettings = []UnsupportedSetting{\n")
	for _, entry := range decoded.unsupported {
		source.WriteString(formatLiteral(entry))
	}
	source.WriteString("}\n")
	return source.String()
}

// formatLiteral formats entry as a one-line composite literal, without its zero fields.
func formatLiteral[T schema.Setting | schema.UnsupportedSetting](entry T) string {
	var fields []string
	for field, value := range reflect.ValueOf(entry).Fields() {
		if !value.IsZero() {
			literal := strings.NewReplacer("[]schema.", "[]", "schema.ValueReleases", "").Replace(fmt.Sprintf("%#v", value.Interface()))
			fields = append(fields, field.Name+": "+literal)
		}
	}
	return "{" + strings.Join(fields, ", ") + "},\n"
}
