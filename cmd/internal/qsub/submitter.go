package qsub

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// nameServiceTimeout is how long a submission waits for id.
const nameServiceTimeout = 2 * time.Second

// lookupSubmitter returns the user who runs the filter, or the zero Identity if that is not certain. It runs id, because a
// static binary sees no LDAP or NIS user. For root, who may not submit jobs, it returns a placeholder user and group that the
// site does not name, so that an admin can test the filter.
func lookupSubmitter(ctx context.Context) policy.Identity {
	if os.Getuid() == 0 {
		return policy.Identity{User: space.UnlistedSubmitter, Groups: []string{space.UnlistedSubmitter}}
	}
	ctx, cancel := context.WithTimeout(ctx, nameServiceTimeout)
	defer cancel()
	// With a user argument, id prints the groups of the database, as pbs_server sees them, and not this process's.
	command := exec.CommandContext(ctx, "id", strconv.Itoa(os.Getuid()))
	command.Env = append(os.Environ(), "LC_ALL=C")
	output, err := command.Output()
	if err != nil {
		return policy.Identity{}
	}
	return parseIdentity(string(output), os.Getgid())
}

// parseIdentity parses the output of id. If processGID is not the primary group, as after newgrp, the
// job's group depends on torque.cfg, and the result is the zero Identity.
func parseIdentity(output string, processGID int) policy.Identity {
	match := regexp.MustCompile(`^uid=\d+\((.+?)\) gid=(\d+)\((.+?)\) groups=((?:,?\d+\([^()]+\))+)(?:\s|$)`).FindStringSubmatch(output)
	if match == nil {
		return policy.Identity{}
	}
	user, primaryGID, primaryGroup, groups := match[1], match[2], match[3], match[4]
	if primaryGID != strconv.Itoa(processGID) {
		return policy.Identity{}
	}
	identity := policy.Identity{User: user, Groups: []string{primaryGroup}}
	for _, group := range regexp.MustCompile(`\((.+?)\)`).FindAllStringSubmatch(groups, -1) {
		if group[1] != primaryGroup {
			identity.Groups = append(identity.Groups, group[1])
		}
	}
	return identity
}
