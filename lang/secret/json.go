package secret

import (
	"encoding/json"
	"strings"
)

// RedactJSON applies Redact to each string of a valid JSON document, and leaves its layout unchanged.
func RedactJSON(document string) string {
	var redacted strings.Builder
	redacted.Grow(len(document))
	for {
		start := strings.IndexByte(document, '"')
		if start < 0 {
			return redacted.String() + document
		}
		end := start + max(findClosingQuote(document[start:]), 0) + 1
		redacted.WriteString(document[:start])
		redacted.WriteString(redactJSONString(document[start:end]))
		document = document[end:]
	}
}

// redactJSONString returns a JSON string literal with Placeholder for each secret. An invalid literal is returned unchanged.
func redactJSONString(literal string) string {
	text := strings.Trim(literal, `"`)
	if strings.Contains(literal, `\`) && json.Unmarshal([]byte(literal), &text) != nil || !Contains(text) {
		return literal
	}
	encoded, _ := json.Marshal(Redact(text)) // a string always encodes
	return string(encoded)
}
