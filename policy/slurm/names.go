package slurm

import "strings"

// SanitizeName replaces with "_" each character that is special in Slurm's files or to a shell. It prefixes "_" to a
// name that is empty or begins with "-".
func SanitizeName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if plain == "" || plain[0] == '-' {
		return "_" + plain
	}
	return plain
}

// IsSafeName reports whether SanitizeName leaves name unchanged.
func IsSafeName(name string) bool { return SanitizeName(name) == name }

// ToDatabaseName returns name as slurmdbd stores it: sanitized with SanitizeName, and in lower case.
func ToDatabaseName(name string) string { return strings.ToLower(SanitizeName(name)) }
