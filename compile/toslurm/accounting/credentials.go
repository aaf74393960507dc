package accounting

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// listSectionNames returns the names of a scope's maui.cfg sections and of the policy's declarations that have no
// section, except DEFAULT.
func (l *lowering) listSectionNames(scope schema.Scope) []string {
	var list []string
	for _, s := range l.Native.Maui.ListSections(scope) {
		list = append(list, s.Name)
	}
	for _, c := range l.Intent.Credentials {
		if c.Scope == scope && l.Native.Maui.FindSection(scope, c.Name) == nil {
			list = append(list, c.Name)
		}
	}
	return slices.DeleteFunc(list, func(name string) bool { return name == policy.Default })
}

// credentialKey identifies a declaration of a user, group, account or QOS.
type credentialKey struct {
	scope schema.Scope
	name  string
}

// indexCredentials returns the user, group, account and QOS declarations of intent by scope and name.
func indexCredentials(intent *policy.Intent) map[credentialKey]*policy.Credential {
	credentials := make(map[credentialKey]*policy.Credential, len(intent.Credentials))
	for _, credential := range intent.Credentials {
		credentials[credentialKey{scope: credential.Scope, name: credential.Name}] = credential
	}
	return credentials
}

// getCredentialRange returns the source range of the heading of a user, group, account or QOS declaration, or that of
// the cluster block if the policy does not declare it.
func (l *lowering) getCredentialRange(scope schema.Scope, name string) diag.Range {
	if declaration := l.credentials[credentialKey{scope: scope, name: name}]; declaration != nil {
		return declaration.Range
	}
	return l.Intent.Site.Range
}
