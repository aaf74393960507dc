package client

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	nativetorque "github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// errUnparsableStateFile is returned for a file of server_priv that is not XML, as in Torque 2.5.
var errUnparsableStateFile = errors.New("cannot parse pbs_server's state file")

// readStoredAttributes returns, as "set" lines, the attributes that report, the output of "print server", omits: procct before
// Torque 6.1, and neednodes unless the caller is a manager. It reads them from server_priv, which pbs_server rewrites at each
// change. It returns fs.ErrNotExist if SpoolDirectory is "".
func (c Cluster) readStoredAttributes(report string) (string, error) {
	if c.SpoolDirectory == "" {
		return "", fs.ErrNotExist
	}
	paths := []string{"serverdb"}
	for _, command := range qmgr.ParseReport(diag.Decode("", report)) {
		if command.Verb == qmgr.Create {
			paths = append(paths, filepath.Join("queues", command.Names[0].Text))
		}
	}
	var stored policy.Cluster
	for _, path := range paths {
		path = filepath.Join(c.SpoolDirectory, "server_priv", path)
		content, err := readDaemonFile(path)
		if err != nil {
			return "", err
		}
		if err := nativetorque.ReadServerDB(&stored, &policy.StatementLog{}, diag.NewFile(path, content)); err != nil {
			return "", fmt.Errorf("%w: %w", errUnparsableStateFile, err)
		}
	}
	var lines strings.Builder
	omitsProcct := !strings.Contains(report, "."+setting.Resource.Procct.Name+" = ")
	omitsNeednodes := !showsNeednodes(report)
	writeOmitted := func(object string, settings policy.Settings) {
		for _, current := range settings {
			_, resource, _ := strings.Cut(current.Name, ".")
			if resource == setting.Resource.Procct.Name && omitsProcct || resource == setting.Resource.Neednodes.Name && omitsNeednodes {
				fmt.Fprintf(&lines, "set %s %s = %s\n", object, current.Name, current.Value)
			}
		}
	}
	writeOmitted("server", stored.Server)
	for _, queue := range stored.Queues.All() {
		writeOmitted("queue "+queue.Name, queue.Settings)
	}
	return lines.String(), nil
}

// showsNeednodes reports whether report, the output of "print server", sets a neednodes resource.
func showsNeednodes(report string) bool {
	return strings.Contains(report, "."+setting.Resource.Neednodes.Name+" = ")
}

// CanReadNeednodes reports whether the "print server" output that caller received is known to include
// every neednodes: it shows one, or it lists the caller in managers.
func CanReadNeednodes(report string, caller Caller) bool {
	if showsNeednodes(report) {
		return true
	}
	var cluster policy.Cluster
	err := nativetorque.ReadServerReport(&cluster, &policy.StatementLog{}, diag.Decode("", report))
	return err == nil && torque.New(&cluster).IsManager(caller.User, caller.Host)
}
