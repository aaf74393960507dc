// Package secret finds passwords and keys in text and replaces them with a placeholder. Every output
// that quotes a site's text goes through it.
//
// A secret is recognised by its context, never by its value:
//
//	CSKEY=VALUE, api_token = "VALUE"    the value of an assignment to a sensitive name
//	ipmi password: VALUE                the text after a sensitive word
//	# VALUE is the bank's key           a comment that contains a sensitive word
//	gold://USER:VALUE@host              the user information of a URL
package secret

import (
	"path"
	"strings"
)

// Placeholder replaces each secret. Its length is fixed, so it does not reveal the secret's length.
const Placeholder = "[withheld]"

// Redact returns text with each secret replaced by Placeholder. It preserves line numbers, and is idempotent.
func Redact(text string) string { return replaceSpans(text, findSecrets(text)) }

// RedactValue returns the value of the setting called name with each secret replaced by Placeholder. The name is part of
// the context that identifies a secret.
func RedactValue(name, value string) string {
	prefix := name + " = "
	return strings.TrimPrefix(Redact(prefix+value), prefix)
}

// FormatChange returns "OLD -> NEW" for two results of RedactValue. OLD is withheld entirely if a later Redact would take
// what follows it for a secret, as after "password:".
func FormatChange(oldValue, newValue string) string {
	suffix := changeSeparator + newValue
	return WithholdBefore(oldValue, suffix) + suffix
}

const changeSeparator = " -> "

// isWithheldChange reports whether text is a result of FormatChange in which each value is Placeholder or "unset".
func isWithheldChange(text string) bool {
	oldValue, newValue, _ := strings.Cut(text, changeSeparator)
	return (oldValue == Placeholder || oldValue == "unset") && (newValue == Placeholder || newValue == "unset")
}

// WithholdBefore returns value, whose secrets are already withheld, for use directly before suffix. It returns Placeholder
// instead if a later Redact would change value+suffix, as it does after "password:".
func WithholdBefore(value, suffix string) string {
	if text := value + suffix; Redact(text) != text {
		return Placeholder
	}
	return value
}

// Contains reports whether text contains a secret.
func Contains(text string) bool { return len(findSecrets(text)) > 0 }

// IsKeyFile reports whether the file name is that of a key file, such as maui-private.cfg. No line of a
// key file may be quoted.
func IsKeyFile(name string) bool {
	return strings.Contains(strings.ToLower(path.Base(name)), "-private.cfg")
}

// span is the byte range [start, end) of a secret. It never contains a newline.
type span struct{ start, end int }

// replaceSpans replaces spans, which are sorted and disjoint, with Placeholder.
func replaceSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var redacted strings.Builder
	redacted.Grow(len(text))
	copiedEnd := 0
	for _, s := range spans {
		redacted.WriteString(text[copiedEnd:s.start])
		redacted.WriteString(Placeholder)
		copiedEnd = s.end
	}
	redacted.WriteString(text[copiedEnd:])
	return redacted.String()
}
