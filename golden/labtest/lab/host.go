//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
)

// hostScript creates the head node's network, accounts and helper commands. Its arguments are the node names.
const hostScript = `
ip link set lo up
hostname head
# Torque's clients bind to ports below 1024, which TIME_WAIT would exhaust.
echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets
mkdir -p /tmp/etc /tmp/bin /tmp/home
cd /tmp/etc
echo '127.0.0.1 head localhost' >hosts
for node; do echo "127.0.0.1 $node"; done >>hosts
printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/:/bin/false >passwd
for number in 1 2 3 4 5 6; do
	uid=$((2000 + number)) gid=$((3000 + (number + 1) / 2))
	echo "user0$number:x:$uid:$gid::/tmp/home/user0$number:/bin/sh" >>passwd
	install -d -o $uid -g $gid /tmp/home/user0$number
done
printf '%s\n' root:x:0: group01:x:3001: group02:x:3002:user02 group03:x:3003: >group
printf '%s: files\n' passwd group hosts services protocols >nsswitch.conf
for file in *; do mount --bind $file /etc/$file; done

cat >/tmp/bin/as-user <<'END'
#!/bin/sh
user=$1; shift; cd /tmp/home/$user
HOME=$PWD USER=$user LOGNAME=$user exec setpriv --reuid $user --regid "$(id -g $user)" --init-groups "$@"
END
cat >/tmp/bin/restart-maui <<'END'
#!/bin/sh
[ -f /tmp/maui.pid ] && kill -9 "$(cat /tmp/maui.pid)" 2>/dev/null && sleep 0.3
maui -d </dev/null >>/tmp/maui.out 2>&1 &
echo $! >/tmp/maui.pid
for _ in $(seq 100); do showq 2>/dev/null | grep -q 'Total Jobs' && exit 0; sleep 0.2; done
cat /tmp/maui.out >&2; exit 1
END
chmod 755 /tmp/bin/*
`

// setUpHost makes the current namespaces look like a head node: it mounts an empty /var/spool and /tmp, and creates the host
// names of nodes, the users and the helper commands. keptDirectories stay visible under /tmp.
func setUpHost(keptDirectories []string, nodes []node) error {
	if err := syscall.Mount("tmpfs", "/var/spool", "tmpfs", 0, "mode=755"); err != nil {
		return fmt.Errorf("mount /var/spool: %w", err)
	}
	if err := mountPrivateTmp(keptDirectories); err != nil {
		return err
	}
	var names []string
	for _, node := range nodes {
		names = append(names, node.name)
	}
	_, err := runScript(hostScript, names...)
	return err
}

// mountPrivateTmp mounts an empty /tmp, and binds those of keptDirectories that it hides back into it.
func mountPrivateTmp(keptDirectories []string) error {
	var hidden []*os.File
	for _, path := range slices.Sorted(slices.Values(keptDirectories)) { // parents first
		if !strings.HasPrefix(path, "/tmp/") {
			continue
		}
		directory, err := os.Open(path)
		if err != nil {
			return err
		}
		defer directory.Close()
		hidden = append(hidden, directory)
	}
	if err := syscall.Mount("tmpfs", "/tmp", "tmpfs", 0, "mode=1777"); err != nil {
		return fmt.Errorf("mount /tmp: %w", err)
	}
	for _, directory := range hidden {
		if err := os.MkdirAll(directory.Name(), 0o755); err != nil {
			return err
		}
		if err := syscall.Mount(fmt.Sprintf("/proc/self/fd/%d", directory.Fd()), directory.Name(), "", syscall.MS_BIND, ""); err != nil {
			return fmt.Errorf("mount %s: %w", directory.Name(), err)
		}
	}
	return nil
}
