// Package siterules checks a site against its own rules, which are written in CUE.
//
// In CUE one error can hide another, so an object is never unified with a whole rule. The rule is walked
// together with the exported model, which defines the valid fields, and CUE checks one value at a time.
package siterules

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Check returns a finding for each violation of the rules in files, and for each error in those rules. The rules first run in a subprocess,
// if RunSubprocess is set, and checking stops at one that exceeds its time or memory limit, or crashes it.
func Check(files []*diag.File, site *export.Site) diag.Findings {
	subjects := listSubjects(site, files)
	e, err := prepareEvaluation(files, subjects)
	if err != nil {
		return diag.Findings{diag.Errorf("", files[0].FullRange().Line(), "the site rules were not checked: %v", err)}
	}
	e.checkFiles(files, subjects)
	return e.findings
}

const unlimitedSteps = math.MaxInt

// evaluation is one run over the rule files. Compiling a file is one step, and so is checking a rule.
type evaluation struct {
	watchdog       *watchdog // nil outside the subprocess
	remainingSteps int       // negative once the evaluation has stopped
	crash          error     // how the subprocess ended, if it crashed in the first step past the limit
	findings       diag.Findings
}

// checkFiles compiles each file and checks its rules against subjects, until the steps are used up. It adds the results to
// e.findings. A file that does not compile is reported and skipped.
func (e *evaluation) checkFiles(files []*diag.File, subjects []*subject) {
	for _, file := range files {
		if err := e.beginStep("this file", file.FullRange().Line()); err != nil {
			return
		}
		f := &ruleFile{evaluation: e, file: file, reportedErrors: map[errorKey]bool{}}
		if root, ok := f.compileFile(); ok {
			f.checkRules(root, subjects)
		}
	}
}

var errStepLimit = errors.New("the step limit is reached")

// beginStep restarts the watchdog's timeout and consumes one step, or returns errStepLimit. The first step past the limit is
// the one that did not finish in the subprocess, and is reported at location under stepName.
func (e *evaluation) beginStep(stepName string, location diag.Range) error {
	e.watchdog.beginStep()
	if e.remainingSteps == 0 {
		finding := diag.Finding{
			Severity: diag.Error,
			Range:    location,
			Message:  stepName + " takes too much time or memory, so the site rules were not all checked",
			Help:     "look for a long range, nested loops, or many alternatives multiplied together",
		}
		if e.crash != nil {
			finding.Message = fmt.Sprintf("the evaluation of %s crashed (%v), so the site rules were not all checked", stepName, e.crash)
			finding.Help = "unless its process was killed, this is a bug in qpolicy or CUE"
		}
		e.findings = append(e.findings, finding)
	}
	e.remainingSteps--
	if e.remainingSteps < 0 {
		return errStepLimit
	}
	return nil
}

// checkRules checks each rule of the compiled file root against the objects of its subject, one step for each rule. It reports a top-level
// name that is not a subject.
func (f *ruleFile) checkRules(root cue.Value, subjects []*subject) {
	var subjectNames []string
	for _, s := range subjects {
		subjectNames = append(subjectNames, s.Name)
	}
	// The rules are listed first, so that the evaluation that listing triggers belongs to the file's step.
	rulesBySubject := map[string][]member{}
	for _, group := range f.listMembers(root) {
		if slices.Contains(subjectNames, group.name) {
			rulesBySubject[group.name] = f.listMembers(group.value)
		} else {
			f.reportUnknownName(group, "a rule cannot be about", subjectNames)
		}
	}
	for _, s := range subjects {
		for _, definition := range rulesBySubject[s.Name] {
			if err := f.beginStep(fmt.Sprintf("rule %q", definition.name), f.locateValue(definition.value)); err != nil {
				return
			}
			if r, ok := f.parseRule(definition); ok {
				r.checkSubject(s)
			}
		}
	}
}

// rule is one named constraint on a subject.
type rule struct {
	*ruleFile
	member
	message, help string
	severity      diag.Severity
	usesThis      bool // it must be evaluated again for each object
}

// parseRule reads the fields of a rule, and returns it and whether it is valid. It reports each invalid field as a finding.
func (f *ruleFile) parseRule(definition member) (*rule, bool) {
	r := &rule{ruleFile: f, member: definition, severity: diag.Error}
	errorCount := len(f.reportedErrors)
	for _, attribute := range f.listMembers(definition.value) {
		switch attribute.name {
		case "message":
			r.message = strings.Join(strings.Fields(f.parseString(attribute)), " ")
		case "help":
			r.help = f.parseString(attribute)
		case "severity":
			name := f.parseString(attribute)
			validNames := []string{diag.Note.String(), diag.Warning.String(), diag.Error.String()}
			if index := slices.Index(validNames, name); index >= 0 {
				r.severity = diag.Note + diag.Severity(index)
			} else {
				f.reportUnknownName(member{name: name, value: attribute.value}, "there is no severity", validNames)
			}
		case thisName:
			r.usesThis = true
		case "where", "require":
		default:
			f.reportUnknownName(attribute, "a rule has no field", []string{"message", "help", "severity", "where", "require"})
		}
	}
	if len(f.reportedErrors) == errorCount && !lookupField(definition.value, "require").Exists() {
		f.reportError(f.locateValue(definition.value), fmt.Sprintf("rule %q requires nothing", definition.name), "add require: { ... }")
	}
	return r, len(f.reportedErrors) == errorCount
}

// parseString returns the string value of attribute, or reports an error and returns "".
func (f *ruleFile) parseString(attribute member) string {
	text, err := attribute.value.String()
	if err != nil {
		f.reportError(f.locateValue(attribute.value), attribute.name+" must be a string in quotes", "")
	}
	return text
}

// checkSubject reports each object of s that matches the rule's "where" and violates its "require"; an unknown value is no violation. It
// first validates the rule on the zero object, and checks nothing if that fails.
func (r *rule) checkSubject(s *subject) {
	// The zero object reveals unknown field names even if the site has no object of this subject.
	validator := &matcher{ruleFile: r.ruleFile, subjectName: s.Name, object: s.ZeroObject, isZeroObject: true}
	bound := r.bindThis(s.ZeroObject)
	validator.matchClause(bound, "where")
	validator.matchClause(bound, "require")
	if validator.hasRuleError {
		return
	}
	for _, o := range s.Objects {
		r.watchdog.addTicks(ticksPerObject)
		m := &matcher{ruleFile: r.ruleFile, subjectName: s.Name, object: o.Fields}
		bound := r.bindThis(o.Fields)
		if mismatches := m.matchClause(bound, "where"); len(mismatches) > 0 || m.hasRuleError {
			continue
		}
		for _, v := range m.matchClause(bound, "require") {
			if !v.isUnknown {
				r.reportViolation(o, v)
			}
		}
	}
}

// bindThis returns the rule with "this" set to the fields of one object.
func (r *rule) bindThis(fields field) cue.Value {
	if !r.usesThis {
		return r.value
	}
	return r.value.FillPath(cue.MakePath(cue.Str(thisName)), fields.toPlainValue())
}

// reportViolation adds the finding that o violates r. It points at the violating value, or else at the object's name, or else
// at the constraint.
func (r *rule) reportViolation(o object, v violation) {
	location := v.valueRange
	if name, hasName := o.Fields.findChild("name"); hasName {
		location = location.Or(name.Value.Range)
	}
	finding := diag.Finding{
		Severity: r.severity,
		Range:    location.Or(v.constraintRange),
		Message:  fmt.Sprintf("%s breaks %q (%s)", o.Label, r.name, v.actual),
		Label:    v.expected,
		Help:     r.help,
	}
	if r.message != "" {
		finding.Message += ": " + r.message
	}
	if finding.Range != v.constraintRange {
		finding.Related = []diag.Related{{Range: v.constraintRange, Message: "the rule"}}
	}
	r.findings = append(r.findings, finding)
}
