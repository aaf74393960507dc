package apply

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/cmd/internal/rawstate"
	"github.com/qpolicy/qpolicy/emit/format"
	planreport "github.com/qpolicy/qpolicy/emit/plan"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var errMauiConfigNotFound = errors.New("the site configures Maui, but the live maui.cfg was not found: give --maui-cfg")

// Check returns every reason, known in advance, why a proposal must not be executed. A rollback is
// never refused.
func (s *Session) Check(proposal *planner.Proposal) error {
	if proposal.IsRollback {
		return nil
	}
	err := errors.Join(s.checkDeletions(proposal), s.checkCallerStaysManager(proposal), s.checkMaui(proposal), checkReversible(proposal),
		checkReservations(proposal))
	if err != nil {
		return wrapUnchanged(err)
	}
	return nil
}

// checkLastApplyFinished fails if the newest backup that has not been rolled back is marked as unfinished, or cannot be
// read.
func (s *Session) checkLastApplyFinished() error {
	last, err := backup.FindLast(s.StateDirectory)
	if err != nil || last == nil || last.Stage != backup.Unfinished {
		return err
	}
	return fmt.Errorf(`the apply that %s began at %s has not finished, so the cluster may be half changed.
Unless it is still running, run "qpolicy apply --rollback"; or, to keep the current state, move %s away`, last.Author, last.Time.Format(time.RFC3339), last.Path)
}

// checkDeletions fails, unless AllowDelete is set, if the plan deletes an object or drops lines of maui.cfg.
func (s *Session) checkDeletions(proposal *planner.Proposal) error {
	var names []string
	for _, step := range proposal.Changes.ListDeletions() {
		names = append(names, planreport.FormatLabel(step.Scope, step.Object))
	}
	if len(proposal.DroppedMauiLines) > 0 {
		names = append(names, "lines of maui.cfg that may have an effect")
	}
	if len(names) == 0 || s.AllowDelete {
		return nil
	}
	return fmt.Errorf("the plan deletes %s: that needs --allow-delete", format.JoinTruncated(names))
}

// checkCallerStaysManager fails if the plan removes the caller from the server's managers. It makes no exception for
// root, whose implicit privileges depend on Torque's build.
func (s *Session) checkCallerStaysManager(proposal *planner.Proposal) error {
	for _, object := range proposal.Changes.Objects {
		for _, edit := range object.Edits {
			if edit.Setting == setting.Server.Managers.Name && s.removesCaller(proposal.LiveCluster, edit.New) {
				return fmt.Errorf("the plan takes %s, which is you, off the server's managers: keep that entry, or let another manager apply this", s.Cluster.Caller)
			}
		}
	}
	return nil
}

// removesCaller reports whether the user who runs apply is a manager of live, and would not be if the server's managers
// attribute had the value managers, which is nil for unset.
func (s *Session) removesCaller(live *policy.Cluster, managers policy.Value) bool {
	updated := &policy.Cluster{Server: slices.Clone(live.Server), Maui: live.Maui}
	updated.Server.Unset(setting.Server.Managers.Name)
	if managers != nil {
		updated.Server.Set(policy.Setting{Name: setting.Server.Managers.Name, Value: managers})
	}
	caller := s.Cluster.Caller
	before := torque.New(live)
	if !before.IsManager(caller.User, caller.Host) {
		caller.Host = "" // the server's own host, which it may know under another name
	}
	return before.IsManager(caller.User, caller.Host) && !torque.New(updated).IsManager(caller.User, caller.Host)
}

// checkMaui fails if the site configures Maui and the live maui.cfg was not found, if a needed restart has no
// RestartCommand, or if the caller cannot replace maui.cfg.
func (s *Session) checkMaui(proposal *planner.Proposal) error {
	switch path := proposal.Live.MauiPath; {
	case path == "" && proposal.DesiredCluster.LoadedComponents.Has(policy.MauiComponent):
		return errMauiConfigNotFound
	case path != "" && proposal.NeedsMauiRestart() && s.RestartCommand == "":
		return errors.New(`this change needs a restart of Maui: give the command, as in --restart-maui "systemctl restart maui"`)
	case proposal.ReplacesMauiConfig():
		return checkReplaceable(path)
	}
	return nil
}

// checkReplaceable fails unless the caller is root or owns the file at path, and can write to its directory. It follows
// symbolic links.
func checkReplaceable(path string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if status, ok := info.Sys().(*syscall.Stat_t); ok && os.Geteuid() != 0 && int(status.Uid) != os.Geteuid() {
		return fmt.Errorf("only root or its owner can replace %s and keep its owner", path)
	}
	const writeAccess = 2 // W_OK
	if err := syscall.Access(filepath.Dir(path), writeAccess); err != nil {
		return fmt.Errorf("cannot replace %s: %w", path, err)
	}
	return nil
}

// checkReversible fails if the plan overwrites or deletes a server or queue attribute, other than a list, whose current value
// qmgr could not set again. Only a program that uses Torque's API can have stored such a value.
func checkReversible(proposal *planner.Proposal) error {
	modified := map[rawstate.Key]bool{}
	for _, step := range proposal.Changes.Steps {
		modified[rawstate.NewStepKey(step)] = true
	}
	for key, value := range rawstate.Parse(proposal.Live).All() {
		if key.Scope == schema.Node || key.Attribute == "" || !modified[key] && !modified[key.GetObjectKey()] {
			continue
		}
		if entry := key.LookupEntry(); entry != nil && entry.Type == schema.StringList { // restored item by item
			continue
		}
		request := qmgr.Request{Verb: qmgr.Set, Object: string(key.Scope), Name: key.Object, Attribute: key.Attribute, Value: value}
		if _, err := request.FormatArgument(); err != nil {
			return fmt.Errorf("a rollback could not restore %s: %w; change it by hand first", key.FormatObject(), err)
		}
	}
	return nil
}

// checkReservations fails if the site has dated reservations that have not ended, and Maui's cannot be read, unless
// Maui is down and the proposal restarts it. It also fails if a rollback could not create a released reservation again.
func checkReservations(proposal *planner.Proposal) error {
	state := &proposal.Reservations
	if state.ReadErr != nil && len(state.ListPending()) > 0 && (proposal.Showconfig != "" || !proposal.NeedsMauiRestart()) {
		return fmt.Errorf("the site has dated reservations, but Maui's cannot be read: %w", state.ReadErr)
	}
	for _, release := range proposal.Changes.Reservations.Releases {
		if release.Call.Arguments == nil && release.Defect == "" {
			return fmt.Errorf("a rollback could not restore reservation %s, because diagnose -r truncates its definition; run releaseres %[1]s first", release.ID)
		}
	}
	return nil
}
