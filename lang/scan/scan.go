// Package scan classifies ASCII characters and cuts numbers off the front of text.
package scan

import (
	"strconv"
	"strings"
)

// Character sets for ConsistsOf and the strings package.
const (
	Digits        = "0123456789"
	Letters       = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	Alphanumerics = Letters + Digits
)

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// IsAlphanumeric reports whether c is an ASCII letter or a decimal digit.
func IsAlphanumeric(c byte) bool { return IsLetter(c) || IsDigit(c) }

// StartsWithDigit reports whether the first byte of text is a decimal digit.
func StartsWithDigit(text string) bool { return text != "" && IsDigit(text[0]) }

// IsDigits reports whether text is one or more decimal digits.
func IsDigits(text string) bool { return ConsistsOf(text, Digits) }

// ConsistsOf reports whether text is non-empty and has no character outside characterSet.
func ConsistsOf(text, characterSet string) bool {
	return text != "" && strings.Trim(text, characterSet) == ""
}

// CutDigits splits text after its leading decimal digits, of which there may be none.
func CutDigits(text string) (digits, rest string) {
	length := 0
	for length < len(text) && IsDigit(text[length]) {
		length++
	}
	return text[:length], text[length:]
}

// CutUnsigned parses the leading decimal digits of text. If there are none, value is 0; if they
// overflow, it is math.MaxInt64. In both cases ok is false.
func CutUnsigned(text string) (value int64, rest string, ok bool) {
	digits, rest := CutDigits(text)
	value, err := strconv.ParseInt(digits, 10, 64)
	return value, rest, err == nil
}

// CutSign splits text after a leading "+" or "-".
func CutSign(text string) (sign, rest string) {
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return text[:1], text[1:]
	}
	return "", text
}

// CutInteger parses a leading signed integer like C's strtol, and saturates on overflow. base is 10,
// or 0 to read 010 as octal and 0x10 as hexadecimal. If there are no digits, value is 0 and ok is false.
func CutInteger(text string, base int) (value int64, rest string, ok bool) {
	sign, text := CutSign(text)
	digitSet := Digits
	switch {
	case base == 0 && len(text) > 2 && strings.EqualFold(text[:2], "0x"):
		base = 16
		digitSet = Digits + "abcdefABCDEF"
		text = text[2:]
	case base == 0 && strings.HasPrefix(text, "0"):
		base = 8
		digitSet = Digits[:8]
	default:
		base = 10
	}
	digits, rest := cutPrefixOf(text, digitSet)
	value, _ = strconv.ParseInt(sign+digits, base, 64) // 0 on a syntax error, saturated on a range error
	return value, rest, digits != ""
}

func cutPrefixOf(text, characterSet string) (prefix, rest string) {
	rest = strings.TrimLeft(text, characterSet)
	return text[:len(text)-len(rest)], rest
}
