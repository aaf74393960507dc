// Package checkpoint finds Maui's checkpoint file, and reads the administrative reservations and the holds in it.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Checkpoint is the part of maui.ck that setres and sethold create. Maui writes the file at each
// CHECKPOINTINTERVAL and at a clean shutdown, and restores from it at startup. Standing reservations
// and job reservations have no RESERVATION record.
type Checkpoint struct {
	Path         string
	Reservations []Reservation
	Holds        []Hold
}

// Reservation is an administrative reservation, which setres created.
type Reservation struct {
	Name    string
	Hosts   string // the host expression of setres
	EndTime policy.Timestamp
}

// Hold is a hold that Maui has on a job.
type Hold struct {
	JobID      string
	Type       string           // "user", "system" or "batch"
	RecordTime policy.Timestamp // when Maui wrote the record
}

// parseCheckpoint parses the RESERVATION and JOB lines of text, which have the form "TYPE NAME TIME <element
// attributes>". path names the file in errors.
func parseCheckpoint(path, text string) (*Checkpoint, error) {
	checkpoint := &Checkpoint{Path: path}
	lineNumber := 0
	for line := range strings.Lines(text) {
		lineNumber++
		var err error
		switch {
		case strings.HasPrefix(line, "RESERVATION "):
			err = checkpoint.addReservation(line)
		case strings.HasPrefix(line, "JOB "):
			err = checkpoint.addHold(line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, lineNumber, err)
		}
	}
	return checkpoint, nil
}

// addReservation parses a RESERVATION record, and adds its reservation.
func (c *Checkpoint) addReservation(line string) error {
	endTime, err := strconv.ParseInt(getAttribute(line, "endtime"), 10, 64)
	if err != nil {
		return errors.New("the RESERVATION record has no valid endtime")
	}
	c.Reservations = append(c.Reservations, Reservation{
		Name:    strings.Fields(line)[1],
		Hosts:   cmp.Or(getAttribute(line, "HostExp"), "nodes that Maui selected"),
		EndTime: policy.Timestamp(endTime),
	})
	return nil
}

// addHold parses a JOB record, and adds its hold if it has one.
func (c *Checkpoint) addHold(line string) error {
	fields := strings.Fields(line)
	bits, err := strconv.Atoi(getAttribute(line, "Hold"))
	if err != nil || len(fields) < 3 {
		return errors.New("the JOB record has no valid Hold")
	}
	recordTime, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return errors.New("the JOB record has no valid time")
	}
	if holdType := getHoldType(bits); holdType != "" {
		c.Holds = append(c.Holds, Hold{JobID: fields[1], Type: holdType, RecordTime: policy.Timestamp(recordTime)})
	}
	return nil
}

// getHoldType returns "batch", "system" or "user", whichever comes first among the holds in the bit mask of a JOB record, or
// "". A deferral (16) expires by itself, and is not a hold here.
func getHoldType(bits int) string {
	const userBit, systemBit, batchBit, allBit = 2, 4, 8, 32
	switch {
	case bits&(batchBit|allBit) != 0:
		return "batch"
	case bits&systemBit != 0:
		return "system"
	case bits&userBit != 0:
		return "user"
	}
	return ""
}

// getAttribute returns the value of an XML attribute in line, or "".
func getAttribute(line, name string) string {
	_, rest, _ := strings.Cut(line, " "+name+`="`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}

// Cache parses the checkpoint file again only when it has changed. The zero value is empty.
type Cache struct {
	paths      []string // the candidates, in order
	info       fs.FileInfo
	checkpoint *Checkpoint
}

// Read returns the first checkpoint file that exists, or an empty checkpoint. mauiHomes are the directories that may hold it,
// and mauiPath is the installed maui.cfg or "". The candidate paths are computed at the first call only. The result is shared
// with later calls, and must not be modified.
func (c *Cache) Read(mauiHomes []string, mauiPath string, site *policy.Cluster) (*Checkpoint, error) {
	if c.paths == nil {
		paths, err := listCheckpointPaths(mauiHomes, mauiPath, site)
		if err != nil {
			return nil, err
		}
		c.paths = paths
	}
	for _, path := range c.paths {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if c.info != nil && os.SameFile(c.info, info) && c.info.ModTime().Equal(info.ModTime()) && c.info.Size() == info.Size() {
			return c.checkpoint, nil
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		checkpoint, err := parseCheckpoint(path, string(text))
		if err != nil {
			return nil, err
		}
		c.info = info
		c.checkpoint = checkpoint
		return checkpoint, nil
	}
	return &Checkpoint{}, nil
}

// listCheckpointPaths lists where the checkpoint may be: at the CHECKPOINTFILE of the installed
// maui.cfg, at that of the site, or at maui.ck. A relative name is resolved in each of mauiHomes.
func listCheckpointPaths(mauiHomes []string, mauiPath string, site *policy.Cluster) ([]string, error) {
	clusters := []*policy.Cluster{site}
	if mauiPath != "" {
		text, err := os.ReadFile(mauiPath)
		if err != nil {
			return nil, err
		}
		installed, err := client.Configuration{MauiPath: mauiPath, MauiText: text}.LoadSite()
		if err != nil {
			return nil, err
		}
		clusters = []*policy.Cluster{installed.Cluster, site}
	}
	var names []string
	for _, cluster := range clusters {
		if name, isSet := setting.Maui.CheckpointFile.Lookup(cluster.Maui.Parameters); isSet {
			names = append(names, string(name))
		}
	}
	paths := []string{}
	for _, name := range append(names, "maui.ck") {
		if filepath.IsAbs(name) {
			paths = append(paths, name)
			continue
		}
		for _, home := range mauiHomes {
			paths = append(paths, filepath.Join(home, name))
		}
	}
	return paths, nil
}
