package slurmcompare

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// listInputGaps returns the gaps in the proof that come from inputs whose content is not in the model.
func listInputGaps(clusters [2]*slurm.Cluster) []behavior.Edit {
	return slices.Concat(listOneSidedInputs(clusters), listChangedOpaqueFiles(clusters), listAbsentFiles(clusters), compareIncompleteFiles(clusters))
}

// listOneSidedInputs returns a gap in the proof for each item of Cluster.Unsupported that only one site has. Unless both sites
// are translated from a policy for Torque, it also returns one for a slurm.conf, a dump or an unparsed file that only one has.
func listOneSidedInputs(clusters [2]*slurm.Cluster) (gaps []behavior.Edit) {
	for side, cluster := range clusters {
		other := clusters[1-side]
		if !cluster.HasDerivedSettings() || !other.HasDerivedSettings() {
			for _, name := range (other.LoadedFiles &^ cluster.LoadedFiles & (slurm.SlurmConf | slurm.DatabaseDump | slurm.OpaqueFileSet)).ListNames() {
				message := fmt.Sprintf("the %s site lacks %s", sideNames[side], name)
				gaps = append(gaps, behavior.Edit{Topic: behavior.MissingSlurmFile, Subject: name, Side: sideNames[side], Message: message})
			}
		}
		for _, input := range cluster.Unsupported {
			if !slices.ContainsFunc(other.Unsupported, func(otherInput diag.Related) bool { return otherInput.Message == input.Message }) {
				message := fmt.Sprintf("only in the %s site: %s", sideNames[side], input.Message)
				gaps = append(gaps, behavior.Edit{Range: input.Range, Topic: behavior.UnknownVerdict, Subject: input.Message, Side: sideNames[side], Message: message})
			}
		}
	}
	return gaps
}

// setHashedSubjects sets the Subject of gap to prefix and the SHA-256 hashes of two texts. Its RedactedSubject has the hashes of
// the texts without their secrets.
func setHashedSubjects(gap *behavior.Edit, prefix, oldText, newText string) {
	formatSubject := func(oldText, newText string) string {
		return fmt.Sprintf("%s%x %x", prefix, sha256.Sum256([]byte(oldText)), sha256.Sum256([]byte(newText)))
	}
	gap.Subject = formatSubject(oldText, newText)
	gap.RedactedSubject = formatSubject(secret.Redact(oldText), secret.Redact(newText))
}

// listChangedOpaqueFiles returns a gap for each of Cluster.OpaqueFiles that both sites have, with different text.
func listChangedOpaqueFiles(clusters [2]*slurm.Cluster) (gaps []behavior.Edit) {
	for _, file := range []slurm.FileSet{slurm.SubmitScript, slurm.TopologyYAML, slurm.ResourcesYAML, slurm.TPUYAML} {
		oldFile, newFile := clusters[oldSide].OpaqueFiles[file], clusters[newSide].OpaqueFiles[file]
		if oldFile == nil || newFile == nil || oldFile.Text == newFile.Text {
			continue
		}
		gap := behavior.Edit{Topic: behavior.SubmitScript, Message: newFile.Name + " is changed, and can change or reject any job"}
		prefix := ""
		if file != slurm.SubmitScript {
			gap = behavior.Edit{Topic: behavior.UnreadSlurmFile, Message: newFile.Name + " is changed, and its content is not modelled"}
			prefix = file.ListNames()[0] + " "
		}
		setHashedSubjects(&gap, prefix, oldFile.Text, newFile.Text)
		gaps = append(gaps, gap)
	}
	return gaps
}

// listAbsentFiles returns a gap for each file that both sites name, in an Include line or through
// JobSubmitPlugins=lua, and that neither has among its inputs.
func listAbsentFiles(clusters [2]*slurm.Cluster) (gaps []behavior.Edit) {
	addGap := func(name string, location diag.Range) {
		gaps = append(gaps, behavior.Edit{Range: location, Topic: behavior.UnreadSlurmFile, Subject: name, Message: name + " is among the files of neither site, so it is not compared"})
	}
	isMissingInOld := map[string]bool{}
	for _, include := range clusters[oldSide].MissingIncludes {
		isMissingInOld[include.Value] = true
	}
	for _, include := range clusters[newSide].MissingIncludes {
		if isMissingInOld[include.Value] {
			addGap(include.Value, include.Range)
		}
	}
	if clusters[oldSide].LacksSubmitScript() && clusters[newSide].LacksSubmitScript() {
		addGap(slurm.SubmitScript.ListNames()[0], setting.Slurm.JobSubmitPlugins.GetRange(clusters[newSide].Parameters))
	}
	return gaps
}

// compareIncompleteFiles returns one gap, at the first line that differs, if lines of both sites are missing and the
// known lines that can affect a verdict differ. Comparing the models cannot show what such a change does: the missing
// lines may inherit from a DEFAULT line, use a node, a node set or a QOS, or override a parameter.
func compareIncompleteFiles(clusters [2]*slurm.Cluster) []behavior.Edit {
	var texts [2][]string
	var locations [2][]diag.Range
	for side, cluster := range clusters {
		if !cluster.IsPartial && len(cluster.MissingIncludes) == 0 {
			return nil
		}
		texts[side], locations[side] = listVerdictLines(cluster.Files)
	}
	if slices.Equal(texts[oldSide], texts[newSide]) {
		return nil
	}
	index := 0
	for index < min(len(texts[oldSide]), len(texts[newSide])) && texts[oldSide][index] == texts[newSide][index] {
		index++
	}
	side := newSide
	if index == len(texts[newSide]) {
		side = oldSide
	}
	gap := behavior.Edit{
		Range:   locations[side][index],
		Topic:   behavior.UnknownVerdict,
		Message: "the sites differ from this line on, and lines that were not read can override the change or depend on it",
	}
	setHashedSubjects(&gap, "lines ", strings.Join(texts[oldSide], "\n"), strings.Join(texts[newSide], "\n"))
	return []behavior.Edit{gap}
}

// listVerdictLines returns the text, with white space normalized, and the range of each line of files. It omits the
// lines that set a global parameter which cannot affect a verdict.
func listVerdictLines(files []*diag.File) (texts []string, locations []diag.Range) {
	for _, file := range files {
		for line := range slurmconf.Lines(file) {
			key, _ := slurmconf.CutKey(line)
			isIrrelevant := slices.ContainsFunc([]schema.Scope{schema.SlurmConf, schema.SlurmCgroup, schema.SlurmDBD}, func(scope schema.Scope) bool {
				entry := schema.Lookup(scope, key.Text)
				return entry != nil && !entry.CanAffect(schema.Verdict)
			})
			if !isIrrelevant {
				texts = append(texts, strings.Join(strings.Fields(line.Text), " "))
				locations = append(locations, line.Trim().Range)
			}
		}
	}
	return texts, locations
}
