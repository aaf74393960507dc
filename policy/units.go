package policy

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// Duration is a number of seconds.
type Duration int64

// The units of Duration.
const (
	Second Duration = 1
	Minute          = 60 * Second
	Hour            = 60 * Minute
	Day             = 24 * Hour
	Week            = 7 * Day

	// Forever is Maui's INFINITY, both as a length and as a Unix time.
	Forever Duration = 2140000000
)

// String returns HH:MM:SS, the only format that Torque and Maui parse identically. A negative duration is printed in seconds.
func (d Duration) String() string {
	if d < 0 {
		return Int(d).String()
	}
	return fmt.Sprintf("%02d:%02d:%02d", d/Hour, d%Hour/Minute, d%Minute)
}

// ParseDuration parses the policy syntax, such as 1d12h: each unit at most once, the largest first.
func ParseDuration(text string) (total Duration, ok bool) {
	const letters = "wdhms"
	units := []Duration{Week, Day, Hour, Minute, Second}
	for next := 0; text != ""; {
		digits, rest := scan.CutDigits(text)
		n, err := strconv.ParseInt(digits, 10, 32)
		if err != nil || rest == "" {
			return 0, false
		}
		unit := strings.IndexByte(letters, rest[0])
		if unit < next {
			return 0, false
		}
		total += Duration(n) * units[unit]
		next = unit + 1
		text = rest[1:]
		ok = true
	}
	return total, ok
}

// FormatPolicySyntax returns the duration as a policy writes it: 1d12h, 30m.
func (d Duration) FormatPolicySyntax() string {
	if d <= 0 {
		return fmt.Sprintf("%ds", int64(d))
	}
	var text strings.Builder
	for i, unit := range []Duration{Day, Hour, Minute, Second} {
		if d >= unit {
			fmt.Fprintf(&text, "%d%c", int64(d/unit), "dhms"[i])
			d %= unit
		}
	}
	return text.String()
}

// Size is an amount of memory or disk. It keeps its unit, as Torque does.
type Size struct {
	Count uint64
	Unit  Unit
}

// Unit is a power of two bytes.
type Unit uint8

// The units of Size.
const (
	Byte Unit = 10 * iota
	KiB
	MiB
	GiB
	TiB
	PiB
)

// Bytes returns the size in bytes, saturating at math.MaxInt64.
func (s Size) Bytes() int64 {
	if s.Count != 0 && bits.Len64(s.Count)+int(s.Unit) > 63 {
		return math.MaxInt64
	}
	return int64(s.Count << s.Unit)
}

// MB returns the size in whole megabytes, Maui's unit.
func (s Size) MB() int64 { return s.Bytes() >> MiB }

// Normalize returns the same size in the largest unit, up to TiB, that divides it. A size of zero or in PiB is unchanged.
func (s Size) Normalize() Size {
	for s.Count != 0 && s.Count%1024 == 0 && s.Unit < TiB {
		s = Size{Count: s.Count / 1024, Unit: s.Unit + KiB}
	}
	return s
}

// String returns the size in Torque's syntax: 15gb.
func (s Size) String() string {
	return fmt.Sprintf("%d%s", s.Count, []string{"b", "kb", "mb", "gb", "tb", "pb"}[s.Unit/KiB])
}

// FormatPolicySyntax returns the size as a policy writes it: 15GiB.
func (s Size) FormatPolicySyntax() string {
	return fmt.Sprintf("%d%s", s.Count, []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}[s.Unit/KiB])
}
