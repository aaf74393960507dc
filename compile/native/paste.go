package native

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/policy"
)

// StripPasteArtifacts returns input without prompts, Markdown fences, mail quoting and, in a configuration file, escape
// sequences. It logs a warning if the program that reads the file would misparse them. It returns a policy, a qmgr script, a
// queue table and an sbatch script unchanged.
func StripPasteArtifacts(input source.Input, log *policy.StatementLog) source.Input {
	var program, rule string
	switch input.Type {
	case source.ServerDB, source.QueueListing, source.NodeListing, source.NodeXML, source.Showconfig:
		input.File, _ = paste.Strip(paste.NormalizeSpaces(input.File))
		return input
	case source.Nodes:
		program = "pbs_server"
		rule = torque.RuleMangled
	case source.MOM:
		program = "pbs_mom"
		rule = torque.RuleMangled
	case source.Maui:
		program = "Maui"
		rule = maui.RuleStrayText
	case source.SlurmConf, source.SlurmGres, source.SlurmCgroup, source.SlurmTopology, source.SlurmDBD, source.SlurmDump:
		program = "Slurm"
		rule = slurmlog.RuleSyntax
	case source.Script:
		program = "qsub"
		rule = job.RuleIgnored
	default: // the qmgr reader needs the prompts of a pasted session
		return input
	}
	if index := strings.IndexByte(input.File.Text, '\x1b'); index >= 0 && input.Type != source.Script {
		if stripped := paste.StripFileEscapes(input.File); stripped != input.File {
			log.Add(policy.Misread, diag.Finding{
				Rule: rule, Severity: diag.Warning, Range: mauicfg.MaskKeys(input.File).FullRange().Slice(index, index+1),
				Message: "the file has terminal escape sequences, such as colour codes, which " + program + " would parse as content; qpolicy ignored them",
				Help:    "save the file again without them before you install it",
			})
			input.File = stripped
		}
	}
	var artifact diag.Range
	input.File, artifact = paste.Strip(input.File)
	if artifact.IsValid() {
		artifact.File = mauicfg.MaskKeys(artifact.File)
		log.Add(policy.Misread, diag.Finding{
			Rule: rule, Severity: diag.Warning, Range: artifact,
			Message: "the file begins with " + paste.DescribeArtifact(artifact) + ", which " + program + " would parse as content; qpolicy ignored it",
			Help:    "remove the pasted decorations before you install the file",
		})
	}
	return input
}
