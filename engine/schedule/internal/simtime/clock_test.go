package simtime_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
)

func TestRoundUp_ReturnsMultipleOfPollInterval(t *testing.T) {
	clock := simtime.Clock{PollInterval: 30}
	for input, expected := range map[int64]int64{-31: -30, 0: 0, 1: 30, 30: 30, simtime.Never + 1: simtime.Never} {
		if actual := clock.RoundUp(input); actual != expected {
			t.Errorf("RoundUp(%d) = %d, expected %d", input, actual, expected)
		}
	}
}
