package slurm

import "testing"

func TestFormatHostList_RangesOnlyAtEnd(t *testing.T) {
	actual := FormatHostList([]string{"n1.lan", "n2.lan", "r1n1", "r1n2", "r2n1", "r2n2", "x12345678901", "x12345678902"})
	if expected := "n1.lan,n2.lan,r[1-2]n[1-2],x12345678901,x12345678902"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}
