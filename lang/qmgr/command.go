// Package qmgr parses and formats qmgr commands, and parses the output of "print server".
package qmgr

import "github.com/qpolicy/qpolicy/lang/diag"

// Verb is the first word of a command.
type Verb string

// The verbs that qmgr accepts.
const (
	Create Verb = "create"
	Delete Verb = "delete"
	Set    Verb = "set"
	Unset  Verb = "unset"
	List   Verb = "list"
	Print  Verb = "print"
	Active Verb = "active"
	Help   Verb = "help"
	Quit   Verb = "quit"
	Exit   Verb = "exit"
)

// Operator separates an attribute from its value. It is empty in an unset command.
type Operator string

// The operators that qmgr accepts.
const (
	Assign Operator = "="
	Add    Operator = "+="
	Remove Operator = "-="
)

// Word is a token with its quotes removed, and its source range.
type Word struct {
	Text  string
	Range diag.Range
}

// Attribute is one "name.resource = value" clause of a command.
type Attribute struct {
	Name, Resource, Value Word
	Operator              Operator
	OperatorRange         diag.Range
}

// FullName returns "name.resource", or "name" if there is no resource.
func (a Attribute) FullName() string {
	if a.Resource.Text == "" {
		return a.Name.Text
	}
	return a.Name.Text + "." + a.Resource.Text
}

// Command is one parsed command. If Error is set, the other fields hold what precedes the error.
type Command struct {
	Range      diag.Range
	Verb       Verb
	Object     string // "server", "queue" or "node"; or PBS Pro's "resource", "hook" or "sched"
	Names      []Word // object names, without "@server"
	Attributes []Attribute
	Error      *SyntaxError

	NeedsQuotes  bool         // "print server" wrote the value without the quotes that qmgr needs to load it
	LineWraps    []diag.Range // line breaks inside the command, which qmgr does not accept
	HasVariable  bool         // a shell or template engine substitutes part of the command
	SessionIndex int          // identifies the qmgr process that reads the command
}

// IsProse reports whether the line does not resemble a command, such as a title or a line of an email.
func (c Command) IsProse() bool { return c.Verb == "" && c.Error.Help == "" }

// SyntaxError is the reason why qmgr cannot parse a command.
type SyntaxError struct {
	Range         diag.Range
	Message, Help string
	Fix           []diag.Edit

	isIncomplete bool // the input ended early, so the next line may complete the command
}

var (
	verbs         = []string{"create", "delete", "set", "unset", "list", "print", "active", "help", "quit", "exit"}
	objectTypes   = []string{"server", "queue", "node"}
	pbsProObjects = []string{"resource", "hook", "sched", "pbshook"}
)
