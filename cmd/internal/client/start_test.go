package client

import (
	"context"
	"errors"
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

func TestStartJob_ClassifiesErrors(t *testing.T) {
	for stderr, expected := range map[string]string{
		"qrun: Request invalid for state of job MSG=job already running 1.head":                               "rejected",
		"qrun: Execution server rejected request MSG=cannot send job to mom, state=TRNOUT 1.head":             "rejected",
		"qrun: Unknown node in hostlist 'nope:ppn=1...' for job 1.head":                                       "rejected",
		"Unable to communicate with head\nqrun: cannot connect to server head (errno=111) Connection refused": "unreachable",
		"qrun: End of File 1.head": "unconfirmed",
		"":                         "unconfirmed",
	} {
		cluster := Cluster{Run: func(context.Context, string, ...string) (Output, error) {
			return Output{Stderr: stderr, Status: 2}, nil
		}}
		err := cluster.StartJob(t.Context(), "1.head", []policy.Slots{{Host: "n1", Cores: 1}})
		actual := "unconfirmed"
		if _, isRejected := errors.AsType[StartRejectedError](err); isRejected {
			actual = "rejected"
		} else if errors.Is(err, ErrUnreachable) {
			actual = "unreachable"
		}
		if err == nil || actual != expected {
			t.Errorf("%q: %s (%v), expected %s", stderr, actual, err, expected)
		}
	}
}
