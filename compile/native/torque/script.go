package torque

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// interpreter executes the commands of a qmgr script against a cluster.
type interpreter struct {
	reader
	behavior       policy.TorqueBehavior
	isPrintOutput  bool                         // a server printed the lines, so some release accepts them
	isEmbedded     bool                         // the file is a transcript or a shell script
	knowsAllQueues bool                         // a queue that has not been created does not exist
	knowsAllNodes  bool                         // a node that has not been created does not exist
	extraResources []string                     // the resources that extra_resc declares
	activeObjects  map[schema.Scope][]qmgr.Word // set by "active", for commands that name no object
	missingObjects map[objectID]missingReason
	histories      map[settingID]*settingHistory
}

// objectID identifies the server, a queue or a node.
type objectID struct {
	scope schema.Scope
	name  string
}

// missingReason is why an object is known not to exist. The zero value means that it may exist.
type missingReason int

const (
	createdLaterOrDeleted missingReason = iota + 1
	alreadyReported                     // a finding already says that it does not exist
)

// ReadScript executes the qmgr commands of file against cluster, and logs the result of each. file is a script, saved
// output of "print server", or a shell script or transcript that contains either. It fails only if there are too many
// errors.
func ReadScript(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	script := qmgr.Parse(file)
	in := interpreter{
		cluster:        cluster,
		log:            log,
		file:           file,
		behavior:       cluster.Version.GetBehavior(),
		isPrintOutput:  script.IsPrintOutput,
		isEmbedded:     script.IsEmbedded,
		knowsAllQueues: cluster.LoadedComponents.Has(policy.CompleteServerComponent),
		knowsAllNodes:  cluster.LoadedComponents.Has(policy.NodesComponent),
		extraResources: slices.Clone(setting.Server.ExtraResc.Get(cluster.Server)),
		missingObjects: map[objectID]missingReason{},
		histories:      map[settingID]*settingHistory{},
	}
	if !script.IsEmbedded && len(script.Commands) > 0 {
		if script.Commands[0].Range.Line().Start == 0 {
			in.checkByteOrderMark(diag.Error, "qmgr refuses its first command")
		} else {
			in.checkByteOrderMark(diag.Note, "qmgr complains of its first line")
		}
	}
	cluster.HidesProcct = cluster.HidesProcct || script.IsPrintOutput && !in.behavior.PrintsProcct
	in.prescan(script.Commands)
	hasQuit := false
	for i, command := range script.Commands {
		if i == 0 || command.SessionIndex != script.Commands[i-1].SessionIndex {
			in.activeObjects = map[schema.Scope][]qmgr.Word{}
			hasQuit = false
		}
		if err := in.errorCounter.CheckLimit(command.Range); err != nil {
			return err
		}
		if hasQuit {
			in.logStatement(policy.Ignored, newFinding(RuleRefused, command.Range, "qmgr has quit before this command"))
			continue
		}
		hasQuit = !script.IsEmbedded && (command.Verb == qmgr.Quit || command.Verb == qmgr.Exit)
		in.executeCommand(command)
	}
	in.detectCompleteServer()
	return nil
}

// prescan records the facts that affect earlier lines too: whether the file is PBS Pro's, which objects it creates, and which
// resources extra_resc declares. It sets knowsAllQueues if the script creates its own default_queue.
func (in *interpreter) prescan(commands []qmgr.Command) {
	isDeleted := map[objectID]bool{}
	var defaultQueue string
	for _, command := range commands {
		if hasPBSProObjectType(command) && len(command.Range.Fields()) > 2 {
			in.markPBSPro(command.Object+" objects", command.Range)
		}
		for _, name := range command.Names {
			id := objectID{scope: schema.Scope(command.Object), name: name.Text}
			if command.Verb == qmgr.Delete {
				isDeleted[id] = true
			}
			if command.Verb == qmgr.Create && !isDeleted[id] {
				in.missingObjects[id] = createdLaterOrDeleted
			}
		}
		for _, attribute := range command.Attributes {
			in.detectPBSPro(attribute.FullName(), attribute.Value.Text, attribute.Name.Range)
			switch attribute.Name.Text {
			case setting.Server.DefaultQueue.Name:
				defaultQueue = attribute.Value.Text
			case setting.Server.ExtraResc.Name:
				in.extraResources = append(in.extraResources, splitList(attribute.Value.Text)...)
			}
		}
	}
	// A script that creates its own default_queue configures an empty server.
	createsDefaultQueue := in.missingObjects[objectID{scope: schema.Queue, name: defaultQueue}] != 0
	in.knowsAllQueues = !in.isPBSPro && (in.knowsAllQueues || createsDefaultQueue)
}

// hasPBSProObjectType reports whether command names a type of object that Torque lacks, such as sched or hook.
func hasPBSProObjectType(command qmgr.Command) bool {
	return command.Object != "" && !slices.Contains([]string{"server", "queue", "node"}, command.Object) &&
		!strings.Contains(command.Range.Text(), "resources")
}

// executeCommand applies one command to the cluster, and logs its result. A command with a syntax error or a shell
// variable is only logged, and "active" selects the objects of later commands.
func (in *interpreter) executeCommand(command qmgr.Command) {
	if command.HasVariable {
		in.skipTemplatedCommand(command)
		return
	}
	if command.Error != nil {
		in.logSyntaxError(command)
		return
	}
	if command.NeedsQuotes {
		in.logMissingQuotes(command.Attributes[0].Value)
	}
	for _, wrap := range command.LineWraps {
		finding := newFinding(RuleMangled, command.Range, "the command is wrapped over two lines: qmgr would refuse both, but it was read as one")
		in.logStatement(policy.Misread, withHelp(withSeverity(diag.Warning, finding), "join the lines", diag.Edit{Range: wrap, Text: " "}))
	}
	scope := schema.Scope(command.Object)
	switch command.Verb {
	case qmgr.Create, qmgr.Delete, qmgr.Set, qmgr.Unset:
		in.executeModification(scope, command)
	case qmgr.Active:
		in.activeObjects[scope] = command.Names
		in.log.AddApplied(command.Range)
	default:
		in.log.AddApplied(command.Range)
	}
}

// skipTemplatedCommand logs a command that contains a shell variable as unsupported. It marks the queues that the
// command names as partial and, for a create command, no longer assumes that all queues or nodes are known.
func (in *interpreter) skipTemplatedCommand(command qmgr.Command) {
	in.logStatement(policy.Unsupported, newFinding(RuleUnmodelled, command.Range, "the command depends on a variable, so it was not read"))
	switch schema.Scope(command.Object) {
	case schema.Node:
		in.knowsAllNodes = in.knowsAllNodes && command.Verb != qmgr.Create
	case schema.Queue:
		in.knowsAllQueues = in.knowsAllQueues && command.Verb != qmgr.Create
		for _, name := range command.Names {
			if queue := in.cluster.Queues.Get(name.Text); queue != nil {
				queue.Partial = true
			}
		}
	}
}

// logMissingQuotes logs a value that "print server" wrote without the quotes that qmgr needs.
func (in *interpreter) logMissingQuotes(value qmgr.Word) {
	finding := newFinding(RuleSyntax, value.Range, "print server leaves this value unquoted, so qmgr would refuse to load it back")
	if quoted, ok := qmgr.Quote(value.Text); ok {
		finding = withHelp(finding, "write "+quoted, diag.Edit{Range: value.Range, Text: quoted})
	}
	in.logStatement(policy.Applied, withSeverity(diag.Note, finding))
}

// logSyntaxError logs command as refused, with a warning only if the line looks like prose.
func (in *interpreter) logSyntaxError(command qmgr.Command) {
	err := command.Error
	finding := withHelp(newFinding(RuleSyntax, err.Range, "qmgr refuses the command: %s", err.Message), err.Help, err.Fix...)
	if command.IsProse() {
		finding.Severity = diag.Warning
		finding.Help = "put # before a line that is not a command"
	}
	in.logStatement(policy.Refused, finding)
}

// executeModification executes a create, delete, set or unset command on each object that it names, or else on the active ones,
// and logs each refusal. A command on a queue or the server marks the server component as loaded.
func (in *interpreter) executeModification(scope schema.Scope, command qmgr.Command) {
	names := command.Names
	switch {
	case scope == schema.Server && (command.Verb == qmgr.Create || command.Verb == qmgr.Delete):
		in.logStatement(policy.Refused, newFinding(RuleRefused, command.Range, "qmgr cannot %s a server", command.Verb))
		return
	case scope == schema.Server:
		names = []qmgr.Word{{}}
	case len(names) == 0:
		names = in.activeObjects[scope]
	}
	if len(names) == 0 {
		in.logStatement(policy.Refused, newFinding(RuleRefused, command.Range, "the command names no %s and none is active, so it does nothing", scope))
	}
	if scope != schema.Node {
		in.cluster.LoadedComponents |= policy.ServerComponent
	}
	for _, name := range in.expandWildcard(scope, names) {
		if refusal := in.executeOnObject(objectID{scope: scope, name: name.Text}, name.Range, command); refusal != nil {
			in.logStatement(policy.Refused, refusal)
		}
	}
}

// expandWildcard returns the names of all queues or all nodes if names is the one name "@server", which has an empty
// Text. Otherwise it returns names.
func (in *interpreter) expandWildcard(scope schema.Scope, names []qmgr.Word) []qmgr.Word {
	if scope == schema.Server || len(names) != 1 || names[0].Text != "" {
		return names
	}
	var expanded []qmgr.Word
	for _, name := range in.listObjectNames(scope) {
		expanded = append(expanded, qmgr.Word{Text: name, Range: names[0].Range})
	}
	return expanded
}
