package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/qpolicy/qpolicy/cmd/internal/checkpoint"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/policy"
)

// errTakeoverBlocked is wrapped by the error that ends Run before its first start.
var errTakeoverBlocked = fmt.Errorf("%w", ErrRefused)

// acquireSchedulerLock makes this process the cluster's only scheduler, until the result is closed or
// the process exits. It locks server_priv: each server has one, and no ordinary user can open it. It fails if
// another qpolicy run or another scheduler is active.
func (s *scheduler) acquireSchedulerLock(ctx context.Context) (io.Closer, error) {
	if s.Cluster.SpoolDirectory == "" {
		return nil, fmt.Errorf("%w: found no server_priv directory: run this on the head node, or give --torque-home", ErrRefused)
	}
	lock := flock.New(filepath.Join(s.Cluster.SpoolDirectory, "server_priv"), flock.SetFlag(os.O_RDONLY))
	isAcquired, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("%w: %w (run this as root on the head node)", ErrRefused, err)
	}
	if !isAcquired {
		return nil, fmt.Errorf("%w: another qpolicy run is active: it has locked %s", ErrRefused, lock.Path())
	}
	if err := s.checkNoOtherScheduler(ctx); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// checkNoOtherScheduler returns an error that wraps ErrRefused if Maui, Moab or pbs_sched is active, or if that cannot
// be determined.
func (s *scheduler) checkNoOtherScheduler(ctx context.Context) error {
	other, err := s.Cluster.FindOtherScheduler(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if other != "" {
		return fmt.Errorf("%w: %s is active: stop it first", ErrRefused, other)
	}
	return nil
}

// checkMauiCheckpoint reads maui.ck, and returns the type of Maui's hold on each pending job, by job ID. It fails for an
// unexpired administrative reservation that the policy lacks. The first call that succeeds sets hasTakenOver. Before that, a
// hold is an error too, and every error ends Run.
func (s *scheduler) checkMauiCheckpoint(snapshot *policy.Snapshot) (map[string]string, error) {
	refusal := ErrRefused
	if !s.hasTakenOver {
		refusal = errTakeoverBlocked
	}
	saved, err := s.checkpoints.Read(s.MauiHomes, s.Cluster.MauiPath, s.site)
	if err != nil {
		return nil, fmt.Errorf("%w: cannot check for Maui's reservations and holds: %w", refusal, err)
	}
	var lost []string
	for _, reservation := range saved.Reservations {
		if reservation.EndTime > snapshot.Now && !s.isDeclaredInPolicy(reservation, snapshot.ZoneOffset) {
			lost = append(lost, fmt.Sprintf("reservation %s on %s (releaseres %[1]s)", reservation.Name, reservation.Hosts))
		}
	}
	holds := map[string]string{}
	for _, hold := range saved.Holds {
		// A job that was submitted after the checkpoint only reuses the ID.
		job := snapshot.Jobs.Get(hold.JobID)
		if job == nil || !job.State.IsPending() || job.Submit > hold.RecordTime.Unix() {
			continue
		}
		holds[hold.JobID] = hold.Type
		if !s.hasTakenOver {
			lost = append(lost, fmt.Sprintf("%s hold on job %s (releasehold -a %[2]s)", hold.Type, hold.JobID))
		}
	}
	if len(lost) == 0 {
		s.hasTakenOver = true
		return holds, nil
	}
	for i := range lost {
		lost[i] = format.SanitizeText(lost[i])
	}
	return nil, fmt.Errorf("%w: Maui's checkpoint %s has reservations or holds that would be lost:\n  %s\n"+
		"Replace them with a reservation in the policy, pbsnodes -o or qhold. Then move that file away, or release them in Maui and stop it with schedctl -k",
		refusal, saved.Path, strings.Join(lost, "\n  "))
}

// isDeclaredInPolicy reports whether the site has a dated reservation with the name and the end of reservation,
// on a server whose clock is utcOffset seconds east of UTC. Maui appends a sequence number to the name.
func (s *scheduler) isDeclaredInPolicy(reservation checkpoint.Reservation, utcOffset int64) bool {
	name := setres.TrimCounter(reservation.Name)
	if call, isOwned := setres.RecoverCall(name, nil, ""); isOwned {
		name = call.Reservation.Name
	}
	dated := s.site.DatedReservations.Get(name)
	return dated != nil && int64(dated.Until.Value)-utcOffset == reservation.EndTime.Unix()
}
