package slurm

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	// GroupPrefix begins the name of a Unix group's account.
	GroupPrefix = "group-"
	// NumberedGroupPrefix replaces GroupPrefix where Slurm cannot store the group's name.
	NumberedGroupPrefix = "gid-"
	// RootAccount is the account at the top of the tree.
	RootAccount = "root"
	// RootUser is a member of RootAccount in every database.
	RootUser = "root"
)

// Accounting is the content of slurmdbd for a site that enrols every user. It applies only if Enforced is set,
// and then a user without an association cannot submit.
//
// Every user has an association with the account of the primary group, and one with each project that admits the user.
type Accounting struct {
	Enforced    bool
	IsSlurmOnly bool // the policy can state the limits that Torque and Maui lack
	Cluster     string
	QOS         []*QOSRecord // each has DenyOnLimit, so it rejects a job that could never pass its limits
	CommonQOS   QOSAccess    // granted to every association

	Users, Groups, Projects []*Credential // a project follows its parent
	DefaultUser, NoProject  Credential    // NoProject has only a priority
	// DefaultGroup is the account that all unnamed groups share. Without an Account, it has the settings of each one's own account.
	DefaultGroup      Credential
	Admins, Operators []string
}

// Credential is a user, a Unix group, or a project (an account of the policy).
type Credential struct {
	Name     string // in the policy
	Account  string // the Slurm account of a group or project
	Project  string // the account of its jobs unless they name one
	Priority int64  // an association's is the sum for its user, group and project
	QOS      QOSAccess
	// Values has the range, the limits and the shares: of the account, or of each association of the user.
	Values Association

	Parent  string                    // the account above a project; "" for root
	Members policy.Optional[[]string] // the only users of a project; unset if it admits every user
}

// Admits reports whether user gets an association with c, a project: it has no Members list, or lists user.
func (c *Credential) Admits(user string) bool {
	return !c.Members.IsSet || slices.Contains(c.Members.Value, user)
}

// QOSAccess is the QOS that jobs may request, and the default for jobs that request none.
type QOSAccess struct {
	Allowed []string
	Default string
	Range   diag.Range
}
