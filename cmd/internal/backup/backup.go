// Package backup stores a cluster's configuration before each apply and rollback, in the state directory. It defines
// the format of the files, their names, and the directory's lock.
package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/renameio/v2"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
)

const (
	backupFormat  = "qpolicy apply backup"
	backupVersion = 2
)

// Stage is the status of the apply that a backup precedes.
type Stage string

// The stages of a backup.
const (
	Unfinished Stage = "unfinished" // the cluster may be in any state between the old and the new one
	Applied    Stage = "applied"
	Restored   Stage = "restored"
	Replaced   Stage = "replaced" // the backup precedes a rollback, not an apply
)

// Backup is the configuration before one apply or rollback. It is a stored format. It holds the daemons'
// raw output rather than a model, so that every later release can read it.
type Backup struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Time    time.Time `json:"taken"`
	Author  string    `json:"by"` // user@host
	Stage   Stage     `json:"stage"`

	// These are the fields of client.Configuration.
	Server           rawText `json:"print_server"`
	StoredAttributes rawText `json:"procct_limits"`
	ProcctUnknown    bool    `json:"procct_unknown"`
	NeednodesUnknown bool    `json:"neednodes_unknown"`
	Nodes            rawText `json:"pbsnodes"`
	MauiPath         string  `json:"maui_cfg_path"`
	MauiText         rawText `json:"maui_cfg"`

	Showconfig     rawText  `json:"showconfig"` // "" if Maui did not answer
	NewQueues      []string `json:"new_queues"` // created by the apply; a rollback deletes no others
	NewNodes       []string `json:"new_nodes"`
	MarkedNodes    []string `json:"marked_nodes"` // nodes whose offline mark or note the apply may change
	RestartCommand string   `json:"restart_maui"`
	MauiPID        string   `json:"maui_pid"`     // before the apply; "" if Maui did not answer
	IsMauiModified bool     `json:"maui_touched"` // Maui may have loaded another configuration since

	Reservations     *savedReservations `json:"reservations,omitempty"`      // nil if unknown; a restore then changes none
	LostReservations []string           `json:"lost_reservations,omitempty"` // unowned ones that a restart of Maui has lost since

	Path string `json:"-"` // of the file
}

// New returns an unsaved backup of live and showconfig, whose Path has the next number in directory. initialStage is Unfinished
// before an apply, and Replaced before a rollback.
func New(directory string, initialStage Stage, live client.Configuration, showconfig client.Showconfig) (*Backup, error) {
	prefix := applyBackupPrefix
	if initialStage == Replaced {
		prefix = rollbackBackupPrefix
	}
	path, err := getNextBackupPath(directory, prefix)
	if err != nil {
		return nil, err
	}
	return &Backup{
		Format:           backupFormat,
		Version:          backupVersion,
		Time:             time.Now().UTC().Truncate(time.Second),
		Stage:            initialStage,
		Server:           rawText(live.Server),
		StoredAttributes: rawText(live.StoredAttributes),
		ProcctUnknown:    live.ProcctUnknown,
		NeednodesUnknown: live.NeednodesUnknown,
		Nodes:            rawText(live.Nodes),
		MauiPath:         live.MauiPath,
		MauiText:         rawText(live.MauiText),
		Showconfig:       rawText(showconfig),
		MauiPID:          showconfig.GetPID(),
		Path:             path,
	}, nil
}

// SetReservations stores report in b, but not yet in its file. A nil report makes the reservations unknown.
func (b *Backup) SetReservations(report *client.ReservationReport) {
	b.Reservations = nil
	if report != nil {
		b.Reservations = &savedReservations{Time: report.Time, Showres: rawText(report.Showres), Diagnostics: rawText(report.Diagnostics)}
	}
}

// GetReservations returns Maui's reservations at the time of the backup, or nil if they are unknown.
func (b *Backup) GetReservations() *client.ReservationReport {
	saved := b.Reservations
	if saved == nil {
		return nil
	}
	return &client.ReservationReport{Time: saved.Time, Showres: string(saved.Showres), Diagnostics: string(saved.Diagnostics)}
}

// savedReservations is the stored format of a client.ReservationReport.
type savedReservations struct {
	Time        time.Time `json:"taken"`
	Showres     rawText   `json:"showres"`
	Diagnostics rawText   `json:"diagnose_r"`
}

// version1Fields are the fields of a version 1 backup that version 2 has under another name.
type version1Fields struct {
	MauiText    []byte   `json:"maui_cfg_base64"`
	MarkedNodes []string `json:"drained_nodes"`
}

// rawText is arbitrary bytes. In JSON it is a string if it is valid UTF-8, and otherwise {"base64": "..."}.
type rawText string

type base64Text struct {
	Bytes []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (t rawText) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	return json.Marshal(base64Text{Bytes: []byte(t)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *rawText) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var encoded base64Text
	err := json.Unmarshal(data, &encoded)
	*t = rawText(encoded.Bytes)
	return err
}

// GetConfiguration returns the saved configuration. A version 1 backup replaced bytes that are not UTF-8; they are
// recovered from live where it still has the line.
func (b *Backup) GetConfiguration(live client.Configuration) client.Configuration {
	saved := client.Configuration{
		Server:           string(b.Server),
		Nodes:            string(b.Nodes),
		StoredAttributes: string(b.StoredAttributes),
		ProcctUnknown:    b.ProcctUnknown,
		NeednodesUnknown: b.NeednodesUnknown,
		MauiPath:         b.MauiPath,
		MauiText:         []byte(b.MauiText),
	}
	if b.Version == 1 {
		saved.Server = recoverInvalidUTF8(saved.Server, live.Server)
		saved.Nodes = recoverInvalidUTF8(saved.Nodes, live.Nodes)
	}
	return saved
}

// recoverInvalidUTF8 undoes version 1's replacement of invalid bytes by U+FFFD, in each line of saved
// that live still has.
func recoverInvalidUTF8(saved, live string) string {
	originalLines := map[string]string{}
	for line := range strings.Lines(live) {
		if !utf8.ValidString(line) {
			originalLines[string([]rune(line))] = line
		}
	}
	var recovered strings.Builder
	for line := range strings.Lines(saved) {
		if original, exists := originalLines[line]; exists {
			line = original
		}
		recovered.WriteString(line)
	}
	return recovered.String()
}

// HasLostBytes reports whether saved, from GetConfiguration, may still have U+FFFD in place of other bytes.
func (b *Backup) HasLostBytes(saved client.Configuration) bool {
	return b.Version == 1 && strings.Contains(saved.Server+saved.Nodes, string(utf8.RuneError))
}

// Save writes the backup atomically. Only its owner can read it, because maui.cfg may contain keys.
// A version 1 backup keeps its own fields, so that the release that wrote it can still read it.
func (b *Backup) Save() error {
	var document any = b
	if b.Version == 1 {
		document = struct {
			*Backup
			*version1Fields
		}{Backup: b, version1Fields: &version1Fields{MauiText: []byte(b.MauiText), MarkedNodes: b.MarkedNodes}}
	}
	content, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(b.Path, append(content, '\n'), 0o600, renameio.WithTempDir(filepath.Dir(b.Path)))
}

// SaveStage sets Stage and rewrites the backup's file.
func (b *Backup) SaveStage(next Stage) error {
	b.Stage = next
	return b.Save()
}

// Read reads a backup, and fills in the fields that version 1 lacks. It fails for a damaged or incomplete
// file, and for a later version.
func Read(path string) (*Backup, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	loaded := &Backup{Path: path}
	var legacy version1Fields
	err = errors.Join(json.Unmarshal(content, loaded), json.Unmarshal(content, &legacy))
	switch {
	case loaded.Format == backupFormat && loaded.Version > backupVersion:
		return nil, fmt.Errorf("%s is a backup of version %d, from a later qpolicy: use that", path, loaded.Version)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	case loaded.Format != backupFormat || loaded.Server == "" || !slices.Contains([]Stage{Unfinished, Applied, Restored, Replaced}, loaded.Stage):
		return nil, fmt.Errorf("%s is not a complete backup", path)
	}
	if loaded.Version == 1 {
		user, host, _ := strings.Cut(loaded.Author, "@")
		loaded.MauiText = rawText(legacy.MauiText)
		loaded.MarkedNodes = legacy.MarkedNodes
		// Only a manager, an operator or root on the server's host can apply.
		loaded.NeednodesUnknown = user != "root" && !client.CanReadNeednodes(string(loaded.Server), client.Caller{User: user, Host: host})
	}
	return loaded, nil
}
