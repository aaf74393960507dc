package job

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/hostname"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const chainedJobScript = "#PBS -l nodes=1\n./stage1 && qsub stage2.pbs"

var qsubInsideJobRefused = &lint.Rule{
	Name:       "qsub-inside-job-refused",
	Severity:   diag.Warning,
	Summary:    "A job script runs qsub, and the compute nodes are not submit hosts.",
	Effect:     "The nested qsub fails with \"Bad UID for job execution\", unless hosts.equiv on the server lists the node.",
	Fix:        "Set allow_node_submit = True, or list the nodes in submit_hosts.",
	Bad:        lint.Example{Job: chainedJobScript},
	Good:       lint.Example{Job: chainedJobScript, Qmgr: "set server allow_node_submit = True"},
	Schedulers: lint.Torque,
	Needs:      policy.CompleteServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		server := p.Cluster.Server
		if setting.Server.AllowNodeSubmit.Get(server) {
			return
		}
		for _, script := range p.Scripts {
			call := findQsubCall(script.Range.File)
			if !call.IsValid() {
				continue
			}
			hosts := listUntrustedNodes(p, script)
			if len(hosts) == 0 {
				continue
			}
			finding := diag.Finding{
				Range:   call,
				Message: fmt.Sprintf("this job runs qsub, and pbs_server accepts no submission from %s", hostlist.Compress(hosts)),
				Label:   "fails with \"Bad UID for job execution\"",
				Help:    "set server allow_node_submit = True",
			}
			location := setting.Server.AllowNodeSubmit.GetRange(server).Or(setting.Server.SubmitHosts.GetRange(server))
			p.Report(lint.AddRelated(finding, location, "this setting excludes the nodes"))
		}
	},
}

// listUntrustedNodes returns the nodes on which script may run that are neither in submit_hosts nor the server, so that
// pbs_server accepts no qsub from them. It returns nil if the job has no feasible nodes. It does not consider
// allow_node_submit.
func listUntrustedNodes(p *lint.Pass, script *policy.Request) []string {
	evaluation := probe.EvaluateRequest(p, script)
	if evaluation.Nodes == nil {
		return nil
	}
	isTrusted := map[string]bool{"localhost": true}
	if serverNames := hostname.ListServerNames(p.Cluster); len(serverNames) > 0 {
		isTrusted[hostname.Shorten(serverNames[0])] = true
	}
	for _, host := range setting.Server.SubmitHosts.Get(p.Cluster.Server) {
		isTrusted[hostname.Shorten(host)] = true
	}
	return slices.DeleteFunc(p.MauiConfig().ListNodeNames(evaluation.Nodes), func(node string) bool { return isTrusted[hostname.Shorten(node)] })
}

// commandPrefixes are the shell keywords and wrappers that can precede the name of a command.
var commandPrefixes = []string{"if", "then", "else", "do", "!", "exec", "time", "nohup", "xargs"}

// findQsubCall returns the first word of script that runs qsub as a command, or an invalid range. It skips comments, and lines
// that contain "ssh ", whose qsub may run on another host.
func findQsubCall(script *diag.File) diag.Range {
	for line := range script.Lines() {
		code, _, _ := line.Cut(" #")
		if strings.HasPrefix(code.Trim().Text(), "#") || strings.Contains(code.Text(), "ssh ") {
			continue
		}
		for _, command := range code.FieldsAny(";&|(`{") {
			words := command.Fields()
			index := slices.IndexFunc(words, func(word diag.Range) bool { return !slices.Contains(commandPrefixes, word.Text()) })
			if index >= 0 && path.Base(words[index].Text()) == "qsub" {
				return words[index]
			}
		}
	}
	return diag.Range{}
}
