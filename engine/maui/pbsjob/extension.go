package pbsjob

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

// Extensions is what Maui reads from the value of "-W x=".
type Extensions struct {
	QOS, Partition string
	Options        policy.JobOptions
	Unsupported    string // the first item that Maui acts on and the engine does not model, or ""
}

// extensionNames holds the extensions that Maui acts on. It matches an item by its case-sensitive
// prefix, and ignores every other item.
var extensionNames = []string{
	"ADVRES", "DDISK", "DMEM", "FLAGS", "HOSTLIST", "MFEATURE", "MMEM", "NACCESSPOLICY", "NALLOCPOLICY",
	"NODESET", "PARTITION", "PREF", "QOS", "QUEUEJOB", "SGE", "TPN", "TRL",
}

// ParseExtensions parses the value of "-W x=", whose items are separated by ";" or newlines. It ignores an item that Maui does
// not know, and puts the first that the engine does not model in Unsupported.
func ParseExtensions(text string) Extensions {
	var extensions Extensions
	for item := range strings.FieldsFuncSeq(strings.TrimLeft(text, " \t\""), func(r rune) bool { return r == ';' || r == '\n' }) {
		index := slices.IndexFunc(extensionNames, func(name string) bool { return strings.HasPrefix(item, name) })
		if index < 0 {
			continue
		}
		name := extensionNames[index]
		value := strings.TrimSpace(strings.TrimLeft(item[len(name):], " \t\"=:"))
		if isSupported := extensions.applyItem(name, value); !isSupported && extensions.Unsupported == "" {
			extensions.Unsupported = item
		}
	}
	if extensions.Options != (policy.JobOptions{}) {
		extensions.Options.Extensions = text
	}
	return extensions
}

// applyItem stores one item of "-W x=" in e, and returns whether the engine models it.
func (e *Extensions) applyItem(name, value string) (isSupported bool) {
	switch name {
	case "QOS":
		e.QOS = value
	case "PARTITION":
		e.Partition = value
		return !strings.ContainsAny(value, ":, ")
	case "ADVRES":
		e.Options.RequiresReservation = true
		e.Options.Reservation = value
	case "NACCESSPOLICY":
		e.requestNodeAccess(policy.NodeAccess(value))
	case "NODESET":
		return e.applyNodeSet(value)
	case "FLAGS":
		return e.applyFlags(value)
	default:
		return false
	}
	return true
}

// requestNodeAccess sets Options.NodeAccess to SINGLEJOB, or to SINGLETASK if it is not yet set. It ignores any other value,
// which Maui replaces with NODEACCESSPOLICY.
func (e *Extensions) requestNodeAccess(access policy.NodeAccess) {
	if access == policy.SingleJobAccess || access == policy.SingleTaskAccess && e.Options.NodeAccess == "" {
		e.Options.NodeAccess = access
	}
}

// applyNodeSet stores a value POLICY:ATTRIBUTE:MEMBERS of NODESET, and returns whether the engine models it.
func (e *Extensions) applyNodeSet(value string) (isSupported bool) {
	setPolicy, rest, _ := strings.Cut(value, ":")
	attribute, members, _ := strings.Cut(rest, ":")
	e.Options.NodeSet = policy.NodeSetRequest{Policy: setPolicy, Attribute: attribute, Members: strings.ReplaceAll(members, ",", ":")}
	return slices.Contains([]string{"ONEOF", "FIRSTOF", "ANYOF"}, setPolicy) && attribute == "FEATURE"
}

// applyFlags applies the comma-separated value of FLAGS, and returns whether the engine models every flag.
func (e *Extensions) applyFlags(value string) (isSupported bool) {
	isSupported = true
	for flag := range strings.SplitSeq(value, ",") {
		switch name, argument, _ := strings.Cut(flag, ":"); name {
		case "ADVRES":
			e.applyItem(name, argument)
		case "DEDICATEDNODE":
			e.requestNodeAccess(policy.SingleJobAccess)
		case "NASINGLETASK":
			e.requestNodeAccess(policy.SingleTaskAccess)
		default:
			isSupported = false
		}
	}
	return isSupported
}
