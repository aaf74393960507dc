package torque

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// submitter is the user, group and host that a request comes from. It applies the server's and the queues' ACLs to them.
type submitter struct {
	*policy.Request
	server         *Server
	effectiveGroup string // that of group_list, else the user's primary group; "" if unknown
}

func newSubmitter(request *policy.Request, server *Server) submitter {
	u := submitter{Request: request, server: server, effectiveGroup: request.Group}
	if u.effectiveGroup == "" && len(request.Groups) > 0 {
		u.effectiveGroup = request.Groups[0]
	}
	return u
}

// checkServerACLs returns the failure of the server's acl_hosts or acl_users, or nil. The server's host and the
// compute nodes are exempt from the first, and root on the server's host from the second.
func (u *submitter) checkServerACLs() *failedCheck {
	s := u.server
	if s.hostACL.isEnabled && !s.isServerHost(u.Host) && s.cluster.Nodes.Get(u.Host) == nil {
		if isAllowed, source := u.evaluateHostACL(&s.hostACL); !isAllowed {
			return &failedCheck{code: reason.HostDenied, source: source, subject: u.Host}
		}
	}
	if isAllowed, source := u.evaluateUserACL(&s.userACL); !isAllowed && (u.User != "root" || !s.isServerHost(u.Host)) {
		return &failedCheck{code: reason.UserDenied, source: source, subject: u.User}
	}
	return nil
}

// checkIdentity returns a failure if acl_roots denies the user, the submit host is an untrusted node, or the user is
// not in the requested group. It returns nil under disable_server_id_check.
func (u *submitter) checkIdentity() *failedCheck {
	attributes := u.server.cluster.Server
	switch {
	case bool(setting.Server.DisableServerIDCheck.Get(attributes)):
		return nil
	case u.isDeniedByRootACL():
		return &failedCheck{code: reason.RootDenied, source: u.server.rootACL.source, subject: u.User}
	case u.isFromUntrustedNode():
		return &failedCheck{
			code:    reason.UntrustedHost,
			source:  setting.Server.AllowNodeSubmit.GetRange(attributes).Or(setting.Server.SubmitHosts.GetRange(attributes)),
			subject: u.Host,
			help:    "set allow_node_submit = True, or list the node in submit_hosts",
		}
	case u.Group != "" && len(u.Groups) > 0 && !slices.Contains(u.Groups, u.Group):
		return &failedCheck{code: reason.NotInGroup, requestSource: u.Options.GetRange("-W group_list"), subject: u.Group}
	}
	return nil
}

// isDeniedByRootACL reports whether acl_roots keeps the user from submitting. If it is unset, root is denied; if it
// is set, root and the managers are denied unless it lists them.
func (u *submitter) isDeniedByRootACL() bool {
	if !u.server.rootACL.isEnabled {
		return u.User == "root"
	}
	isListed, _ := u.evaluateUserACL(&u.server.rootACL)
	return !isListed && (u.User == "root" || u.isFromManager())
}

// isFromManager reports whether the server's managers attribute is set and allows the job's user and submit host. An unknown
// user counts as allowed.
func (u *submitter) isFromManager() bool {
	isListed, _ := u.evaluateUserACL(&u.server.managerACL)
	return u.server.managerACL.isEnabled && isListed
}

// IsManager reports whether the server's managers attribute lists user on host. "" is the server's host. It is false for the
// user "", which means an unknown one.
func (s *Server) IsManager(user, host string) bool {
	u := newSubmitter(&policy.Request{User: user, Host: host}, s)
	return user != "" && u.isFromManager()
}

// isFromUntrustedNode reports whether the submit host is a compute node that may not submit. Other hosts
// pass: sites list those in hosts.equiv, which is not read.
func (u *submitter) isFromUntrustedNode() bool {
	cluster := u.server.cluster
	if cluster.Nodes.Get(u.Host) == nil || u.server.isServerHost(u.Host) || bool(setting.Server.AllowNodeSubmit.Get(cluster.Server)) {
		return false
	}
	return !slices.ContainsFunc(setting.Server.SubmitHosts.Get(cluster.Server), func(host string) bool { return strings.EqualFold(host, u.Host) })
}

// checkHostACL applies the queue's acl_hosts.
func (u *submitter) checkHostACL(q *queue) *failedCheck {
	if !q.hostACL.isEnabled {
		return nil
	}
	isAllowed, source := u.evaluateHostACL(&q.hostACL)
	if isAllowed {
		return nil
	}
	host := u.Host
	if host == "" && len(u.server.hostNames) > 0 {
		host = u.server.hostNames[0]
	} else if host == "" {
		host = "localhost"
	}
	return &failedCheck{code: reason.HostDenied, queue: q.Queue, source: source, subject: host}
}

// checkGroupACL applies the queue's acl_groups. With acl_logic_or and an enabled acl_users, checkUserACL decides.
func (u *submitter) checkGroupACL(q *queue) *failedCheck {
	isAllowed, source := u.evaluateGroupACL(q)
	if isAllowed || q.acceptsUserOrGroup && q.userACL.isEnabled {
		return nil
	}
	return &failedCheck{code: reason.GroupDenied, queue: q.Queue, source: source, requestSource: u.Options.GetRange("-W group_list"), subject: u.effectiveGroup}
}

// checkUserACL applies the queue's acl_users. With acl_logic_or, a match in acl_groups is enough.
func (u *submitter) checkUserACL(q *queue) *failedCheck {
	isAllowed, source := u.evaluateUserACL(&q.userACL)
	if !isAllowed && q.acceptsUserOrGroup && q.groupACL.isEnabled {
		isAllowed, _ = u.evaluateGroupACL(q)
	}
	if isAllowed {
		return nil
	}
	return &failedCheck{code: reason.UserDenied, queue: q.Queue, source: source, subject: u.User}
}
