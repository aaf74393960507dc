package probe

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// AddWitness returns finding with the qsub command, submitter and outcome of evaluation, which may be nil.
func AddWitness(finding diag.Finding, evaluation *engine.JobEvaluation) diag.Finding {
	if evaluation == nil {
		return finding
	}
	finding.Witness = evaluation.Request.String()
	finding.Outcome = evaluation.FormatOutcome()
	finding.Submitter = diag.Submitter{}
	var identity []string
	if user := evaluation.Request.User; user != "" && user != space.UnlistedSubmitter {
		finding.Submitter.User = user
		identity = append(identity, "as user "+user)
	}
	if groups := evaluation.Request.Groups; len(groups) > 0 && groups[0] != space.UnlistedSubmitter {
		finding.Submitter.Groups = groups
		identity = append(identity, "in group "+groups[0])
	}
	if identity != nil {
		finding.Outcome = strings.Join(identity, " ") + ": " + finding.Outcome
	}
	return finding
}

// BlockingSettingNote describes the related location of the setting that keeps a job from running.
const BlockingSettingNote = "the setting that blocks the job"

// NewBlockedJobFinding returns a finding whose label and help give the reason why a job does not run. It
// points at the faulty part of the request if there is one, and otherwise at the blocking setting.
func NewBlockedJobFinding(message string, evaluation *engine.JobEvaluation) diag.Finding {
	cause := evaluation.Reason()
	finding := diag.Finding{
		Range:   cause.RequestRange.Or(cause.Range).Or(evaluation.Request.Range),
		Message: message,
		Label:   cause.Message,
		Help:    cause.Help,
	}
	return lint.AddRelated(finding, cause.Range, BlockingSettingNote)
}

// SiteLimitation is why no proof about the site is complete: its scheduler is Moab, or it has an
// unsupported statement. It is nil if neither holds.
var SiteLimitation = &lint.Analysis[*prove.Limitation]{Compute: func(p *lint.Pass) *prove.Limitation {
	if p.Cluster.Maui.Moab {
		return &prove.Limitation{Message: "the scheduler is Moab, which is not modelled"}
	}
	if unsupported := p.StatementLog.ListUnsupported(); len(unsupported) > 0 {
		return &prove.Limitation{Range: unsupported[0].Range, Message: "this statement is not modelled"}
	}
	return nil
}}

// SearchLimitation is the limitation of a search that stopped before it had covered every request.
var SearchLimitation = &prove.Limitation{Message: "there are too many classes of request or submitter to check them all"}

// ApplyProofLimitations returns finding, a claim about all jobs, as an "unknown whether" note if the proof is incomplete: for
// the whole site, or for the jobs submitted to one of entryQueues. Otherwise it returns finding unchanged.
func ApplyProofLimitations(p *lint.Pass, finding diag.Finding, entryQueues ...string) diag.Finding {
	limitation := SiteLimitation.Get(p)
	for _, name := range entryQueues {
		if limitation == nil {
			limitation = Proof.Get(p).Limitations[name]
		}
	}
	return ApplyLimitation(finding, limitation)
}

// ApplyLimitation returns finding as a note that starts with "unknown whether" and names limitation, the input that makes a
// proof incomplete. If limitation is nil, it returns finding unchanged.
func ApplyLimitation(finding diag.Finding, limitation *prove.Limitation) diag.Finding {
	if limitation == nil {
		return finding
	}
	finding.Severity = diag.Note
	finding.Message = "unknown whether " + finding.Message
	if !limitation.Range.IsValid() {
		finding.Help = limitation.Message
	}
	return lint.AddRelated(finding, limitation.Range, limitation.Message)
}

// ApplyUncertainty returns finding, a claim that the job of evaluation does not run, as an "unknown whether" note if an
// unsupported input could change that verdict. Otherwise it returns finding unchanged.
func ApplyUncertainty(finding diag.Finding, evaluation *engine.JobEvaluation) diag.Finding {
	uncertainty := evaluation.Uncertainty
	if uncertainty == nil {
		return finding
	}
	return ApplyLimitation(finding, &prove.Limitation{Range: uncertainty.Range.Or(uncertainty.RequestRange), Message: uncertainty.Message})
}
