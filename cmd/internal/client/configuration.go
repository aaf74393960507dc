package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Configuration is a cluster's configuration at one time, byte for byte as the daemons report it.
type Configuration struct {
	Server string // the output of "print server"
	Nodes  string // the output of "pbsnodes -a"

	Version policy.Version // pbs_version; unknown if qstat did not show it

	// StoredAttributes has the attributes that only server_priv shows the caller, in the format of Server.
	StoredAttributes string
	ProcctUnknown    bool // server_priv could not be read, and no client program prints procct
	NeednodesUnknown bool // server_priv could not be read, and the caller is not a manager

	MauiPath string // "" if there is no maui.cfg
	MauiText []byte
}

// ReadConfiguration reads the server, its release, the queues, the nodes and, if MauiPath is set, maui.cfg. A release that
// qstat does not show is left unknown.
func (c Cluster) ReadConfiguration(ctx context.Context) (Configuration, error) {
	configuration, err := c.ReadServer(ctx)
	if err != nil {
		return configuration, err
	}
	if status, err := c.RunQuery(ctx, "qstat", "-Bf"); err == nil { // without it, the release comes from the nodes' status
		configuration.Version = torque.FindReportedVersion(diag.Decode("", status))
		configuration.Version.Range = diag.Range{}
	}
	configuration.ProcctUnknown = configuration.ProcctUnknown && !configuration.Version.GetBehavior().PrintsProcct
	configuration.Nodes, err = c.ReadNodes(ctx)
	if err != nil || c.MauiPath == "" {
		return configuration, err
	}
	configuration.MauiPath = c.MauiPath
	configuration.MauiText, err = readDaemonFile(c.MauiPath)
	return configuration, err
}

// ReadServer reads only the server and its queues, with the attributes that only server_priv shows. If server_priv cannot be
// read, it sets ProcctUnknown, and NeednodesUnknown unless the caller is known to be a manager.
func (c Cluster) ReadServer(ctx context.Context) (Configuration, error) {
	report, err := c.RunQuery(ctx, "qmgr", "-c", "print server")
	if err != nil {
		return Configuration{}, err
	}
	if !strings.Contains(report, "set server ") {
		return Configuration{}, errors.New(`qmgr -c "print server" printed no server`)
	}
	configuration := Configuration{Server: report}
	configuration.StoredAttributes, err = c.readStoredAttributes(report)
	isUnparsable := errors.Is(err, errUnparsableStateFile)
	if !isUnparsable && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
		return configuration, err
	}
	configuration.ProcctUnknown = true
	isRootOnServerHost := isUnparsable && c.Caller.User == "root" // a manager even if managers omits it
	configuration.NeednodesUnknown = !isRootOnServerHost && !CanReadNeednodes(report, c.Caller)
	return configuration, nil
}

// ReadNodes returns the output of "pbsnodes -a" for the named nodes, or for all nodes. It is empty if
// the server has no nodes, or does not have the single node that is named.
func (c Cluster) ReadNodes(ctx context.Context, names ...string) (string, error) {
	report, err := c.RunQuery(ctx, "pbsnodes", append([]string{"-a"}, names...)...)
	if err != nil && (strings.Contains(err.Error(), "No nodes found") || len(names) == 1 && strings.Contains(err.Error(), "Unknown node")) {
		return "", nil
	}
	return report, err
}

// LoadSite parses the configuration. Files that maui.cfg includes are read from its directory. The server and the nodes count
// as completely loaded even if their text is empty. An unknown release is inferred from the parsed configuration.
func (c Configuration) LoadSite() (*compile.Site, error) {
	var inputs []source.Input
	if c.MauiPath != "" {
		inputs = append(inputs, source.Input{Type: source.Maui, File: diag.NewFile(c.MauiPath, c.MauiText), Include: c.readIncludedFile})
	}
	site, err := compile.LoadInputs(inputs)
	if err != nil {
		return nil, err
	}
	site.Cluster.Version = c.Version
	var log policy.StatementLog
	serverFile := diag.Decode("<print server>", c.Server+c.StoredAttributes)
	nodesFile := diag.Decode("<pbsnodes>", c.Nodes)
	if err := errors.Join(torque.ReadServerReport(site.Cluster, &log, serverFile), torque.ReadNodeReport(site.Cluster, &log, nodesFile)); err != nil {
		return nil, err
	}
	site.Cluster.Version = site.Cluster.Version.Merge(torque.InferVersion(site.Cluster))
	torqueFiles := slices.DeleteFunc([]*diag.File{serverFile, nodesFile}, func(file *diag.File) bool { return file.Text == "" })
	site.Files = append(torqueFiles, site.Files...)
	site.StatementLog = append(log, site.StatementLog...)
	site.Cluster.LoadedComponents |= policy.ServerComponent | policy.CompleteServerComponent | policy.NodesComponent
	site.Cluster.HidesProcct = c.ProcctUnknown
	site.Cluster.HidesNeednodes = c.NeednodesUnknown
	return site, nil
}

// readIncludedFile reads the target of an #INCLUDE, which must be inside the directory of maui.cfg.
func (c Configuration) readIncludedFile(name string) (*diag.File, error) {
	root, err := os.OpenRoot(filepath.Dir(c.MauiPath))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if directory, err := filepath.Abs(root.Name()); err == nil {
		name = strings.TrimPrefix(filepath.Clean(name), directory+"/")
	}
	if !filepath.IsLocal(name) {
		return nil, errors.New("it is outside Maui's directory")
	}
	content, err := source.ReadBytes(root.FS(), filepath.Clean(name))
	return diag.NewFile(filepath.Join(root.Name(), name), content), err
}

// readDaemonFile reads a file, subject to the size limit for inputs.
func readDaemonFile(path string) ([]byte, error) {
	content, err := source.ReadBytes(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("%s/%w", filepath.Dir(path), err) // err begins with the base name
	}
	return content, nil
}
