package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

// StartRejectedError is pbs_server's rejection of a qrun. The job has certainly not started.
type StartRejectedError string

func (e StartRejectedError) Error() string { return string(e) }

// ErrUnreachable is wrapped by the error for a request that never reached pbs_server.
var ErrUnreachable = errors.New("pbs_server cannot be reached")

// FormatHostList formats slots for qrun -H, as in "n1:ppn=4+n2:ppn=4". A host name without ppn would get one core,
// whatever the job requests.
func FormatHostList(slots []policy.Slots) string {
	parts := make([]string, len(slots))
	for i, hostSlots := range slots {
		parts[i] = fmt.Sprintf("%s:ppn=%d", hostSlots.Host, hostSlots.Cores)
	}
	return strings.Join(parts, "+")
}

// StartJob runs a job on the given slots. Torque checks that they are free, but not that they match the
// request, nor that the job has no hold. After an error other than StartRejectedError or ErrUnreachable,
// the job may have started, or may start later.
func (c Cluster) StartJob(ctx context.Context, fullID string, slots []policy.Slots) error {
	output, err := c.Run(ctx, "qrun", "-H", FormatHostList(slots), fullID)
	if errors.Is(err, errProgramNotFound) {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if err != nil || output.Status == 0 {
		return err
	}
	message := output.ErrorMessage()
	containsAny := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(strings.ToLower(message), phrase) })
	}
	switch {
	case containsAny("cannot connect to server"):
		return fmt.Errorf("%w: %s", ErrUnreachable, message)
	case containsAny("msg="): // only a reply from the server has this field
		return StartRejectedError(message)
	case output.Status < 0, output.Stderr == "",
		containsAny("end of file", "end of message", "protocol", "socket", "time out", "timed out", "connection", "server returned error"):
		return errors.New(message)
	}
	return StartRejectedError(message)
}
