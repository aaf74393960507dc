//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const torqueSpool = "/var/spool/torque"

// spoolScript creates the spool directory $1 of a pbs_server or pbs_mom.
const spoolScript = `
mkdir -p "$1"; cd "$1"
mkdir -p aux job_logs mom_logs mom_priv/jobs server_logs
mkdir -m 1777 spool undelivered checkpoint
for name in accounting acl_groups acl_hosts acl_svr acl_users arrays credentials disallowed_types hostlist jobs queues; do
	mkdir -p server_priv/$name
done
echo head >server_name
echo PATH=/bin:/usr/bin >pbs_environment
`

// momScript runs the pbs_mom of node $2 in spool directory $1, on port $3, reporting $4 processors and 32 GB.
const momScript = spoolScript + `
printf '%s\n' '$pbsserver head' '$usecp *:/ /' '$status_update_time 3' '$check_poll_time 3' >mom_priv/config
if [ -n "${LAB_MOM_FILES:-}" ]; then cp "$LAB_MOM_FILES/$(awk -v host=$2 '$1 == host { print $2 }' "$LAB_MOM_FILES/mom.hosts")" mom_priv/config; fi
mkdir -p /tmp/fake/$2; cd /tmp/fake/$2
echo '0.00 0.00 0.00 1/100 100' >loadavg
printf '%s: %s kB\n' MemTotal 32876308 MemFree 32500000 Buffers 0 Cached 0 SwapTotal 16779852 SwapFree 16779852 >meminfo
printf 'processor\t: %s\nflags\t: none\n' $(seq 0 $(($4 - 1))) >cpuinfo
for file in *; do mount --bind $file /proc/$file; done
hostname $2
exec pbs_mom -D -m -M $3 -R $(($3 + 1)) -A $2 -d "$1"
`

// node is one line of the site's nodes file.
type node struct {
	name      string
	line      string
	slotCount string // np
	momPort   int    // every pbs_mom connects from 127.0.0.1, so only its port identifies it
}

// readNodes parses the nodes file at path, and assigns each node its own pbs_mom port. np defaults to 1.
func readNodes(path string) ([]node, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var nodes []node
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		parsed := node{name: fields[0], line: strings.TrimSpace(line), slotCount: "1", momPort: 30000 + 10*len(nodes)}
		for _, field := range fields {
			if count, found := strings.CutPrefix(field, "np="); found {
				parsed.slotCount = count
			}
		}
		nodes = append(nodes, parsed)
	}
	return nodes, nil
}

// isBeforeTorque4 reports whether the installed Torque lacks trqauthd. Such a release identifies a pbs_mom by its address alone.
func isBeforeTorque4() bool {
	_, err := os.Stat(filepath.Join(os.Getenv("TORQUE_PREFIX"), "sbin/trqauthd"))
	return err != nil
}

// startTorque creates a new server database, starts pbs_server with nodes and the site's server.qmgr, if any, then starts the
// nodes, and waits until all are up. Any error output of qmgr is an error.
func startTorque(siteDirectory string, nodes []node) error {
	if err := createServerDatabase(); err != nil {
		return err
	}
	var nodesFile strings.Builder
	for _, node := range nodes {
		nodesFile.WriteString(node.line)
		if !isBeforeTorque4() {
			fmt.Fprintf(&nodesFile, " mom_service_port=%d mom_manager_port=%d", node.momPort, node.momPort+1)
		}
		nodesFile.WriteString("\n")
	}
	if err := os.WriteFile(torqueSpool+"/server_priv/nodes", []byte(nodesFile.String()), 0o644); err != nil {
		return err
	}
	if _, err := startServer(); err != nil {
		return err
	}
	// qmgr's exit status is only that of its last command, so any error output counts as a failure.
	errorOutput, err := runScript(`[ ! -f "$1" ] || qmgr <"$1" 2>&1 >/dev/null`, filepath.Join(siteDirectory, "server.qmgr"))
	if err != nil {
		return fmt.Errorf("server.qmgr: %w", err)
	}
	if errorOutput != "" {
		return fmt.Errorf("server.qmgr: %s", errorOutput)
	}
	return startNodes(nodes)
}

// createServerDatabase creates Torque's spool directory, runs pbs_server -t create until it answers, and sets next_job_number
// to 1. It then kills that server, but leaves trqauthd running.
func createServerDatabase() error {
	if _, err := runScript(spoolScript, torqueSpool); err != nil {
		return err
	}
	server, err := startServer("-t", "create", "-f")
	if err != nil {
		return err
	}
	if _, err := runScript("qmgr -c 'set server next_job_number = 1'"); err != nil {
		return err
	}
	if err := server.Process.Kill(); err != nil { // a newly created server can ignore SIGTERM
		return err
	}
	_, err = server.Process.Wait()
	return err
}

// startServer starts pbs_server with flags, and from Torque 4 on trqauthd unless it is running, and waits until qmgr gets an
// answer. It returns the pbs_server process.
func startServer(flags ...string) (*exec.Cmd, error) {
	server, err := startDaemon("server", "pbs_server", append([]string{"-D"}, flags...)...)
	if err != nil {
		return nil, err
	}
	if err := waitUntil("grep -q ':3A99 00000000:0000 0A' /proc/net/tcp"); err != nil { // listening on port 15001
		return nil, err
	}
	if _, err := os.Stat("/tmp/trqauthd-unix"); err != nil && !isBeforeTorque4() {
		if _, err := startDaemon("trqauthd", "trqauthd"); err != nil {
			return nil, err
		}
	}
	return server, waitUntil("timeout 5 qmgr -c 'list server'")
}

// startNodes starts a pbs_mom for each node, or before Torque 4 only marks each node free, and waits until pbs_server
// shows all as up.
func startNodes(nodes []node) error {
	for _, node := range nodes {
		var err error
		if isBeforeTorque4() {
			_, err = runScript(`qmgr -c "set node $1 state = free"`, node.name)
		} else {
			_, err = startDaemon(node.name, "unshare", "--mount", "--uts", "sh", "-ec", momScript, "sh",
				"/var/spool/mom/"+node.name, node.name, strconv.Itoa(node.momPort), node.slotCount)
		}
		if err != nil {
			return err
		}
	}
	upMarker := "status = "
	if isBeforeTorque4() {
		upMarker = "state = free"
	}
	return waitUntil(fmt.Sprintf(`[ "$(pbsnodes -a | grep -c ' %s')" = %d ]`, upMarker, len(nodes)))
}

// startMaui creates Maui's spool directory, and starts Maui if the site has a maui.cfg.
func startMaui(siteDirectory string) error {
	_, err := runScript(`
		mkdir /var/spool/maui; cd /var/spool/maui; mkdir log spool stats tools traces
		[ -f "$1" ] || exit 0
		cat "$1" >maui.cfg
		restart-maui`, filepath.Join(siteDirectory, "maui.cfg"))
	return err
}
