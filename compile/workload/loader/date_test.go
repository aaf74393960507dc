package loader

import (
	"testing"
	"time"
)

func TestParsePeriod_Forms(t *testing.T) {
	for expected, texts := range map[string][]string{
		"2024-03-14 00:00:00 24h0m0s":   {"2024-03-14", "20240314", "14.03.2024", "3/14/2024", "14/3/2024", "14 Mar 2024", "march 14, 2024", " 14  March 2024"},
		"2024-03-14 08:15:00 0s":        {"2024-03-14 08:15", "2024-03-14T09:15:00+01:00", "3/14/2024 8:15 AM", "1710404100", "Thu Mar 14 08:15:00 2024"},
		"2024-02-01 00:00:00 696h0m0s":  {"2024-02", "2/2024", "Feb 2024", "February 2024"},
		"2024-01-01 00:00:00 8784h0m0s": {"2024"},
		"error":                         {"", "01/02/2024", "2024-02-30", "2024-13", "yesterday", "-5", "March", "99999999999999"},
	} {
		for _, text := range texts {
			actual := "error"
			if period, err := ParsePeriod(text); err == nil {
				actual = time.Unix(period.Start, 0).UTC().Format(time.DateTime) + " " + (time.Duration(period.End-period.Start) * time.Second).String()
			}
			if actual != expected {
				t.Errorf("%q: actual %s, expected %s", text, actual, expected)
			}
		}
	}
}
