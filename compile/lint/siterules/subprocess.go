package siterules

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// RunSubprocess runs EvaluateWithLimits in a separate process, and returns its output, with an error if it
// fails. CUE cannot be interrupted, so only the end of a process stops a rule that does not terminate.
// A program sets it at startup; while it is nil, the rules are evaluated without limits.
var RunSubprocess func(request io.Reader) (output []byte, err error)

// evaluationRequest is the JSON input of EvaluateWithLimits.
type evaluationRequest struct {
	Sources  [][]byte // of the rule files; bytes, because JSON would replace invalid UTF-8 in a string
	Subjects []*subject
}

// EvaluateWithLimits is the entry point of the subprocess. It reads an evaluationRequest as JSON from input, evaluates its rules to find
// out whether they terminate, and writes stepMarker to output as each step begins, and limitMarker if one exceeds a limit. After an error the
// evaluation may still be running, so the process must exit.
func EvaluateWithLimits(input io.Reader, output io.Writer) error {
	var request evaluationRequest
	if err := json.NewDecoder(input).Decode(&request); err != nil {
		return err
	}
	files := make([]*diag.File, len(request.Sources))
	for i, text := range request.Sources {
		files[i] = &diag.File{Name: "rules.cue", Text: string(text)}
	}
	return runWithWatchdog(output, func(w *watchdog) {
		e := &evaluation{remainingSteps: unlimitedSteps, watchdog: w}
		e.checkFiles(files, request.Subjects)
	})
}

// The output of the subprocess consists of these markers.
const (
	stepMarker  = "."
	limitMarker = "!"
)

// prepareEvaluation evaluates the rules in a subprocess, and returns an evaluation that stops before the step (a file or a
// rule) in which the subprocess exceeded a limit or crashed. It has no step limit if the subprocess succeeds, or if
// RunSubprocess is nil. The error is for a subprocess that fails before its first step.
func prepareEvaluation(files []*diag.File, subjects []*subject) (*evaluation, error) {
	if RunSubprocess == nil {
		return &evaluation{remainingSteps: unlimitedSteps}, nil
	}
	request := evaluationRequest{Subjects: subjects}
	for _, file := range files {
		request.Sources = append(request.Sources, []byte(file.Text))
	}
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	output, err := RunSubprocess(bytes.NewReader(encoded))
	begunSteps, _, exceededLimit := bytes.Cut(output, []byte(limitMarker))
	finishedStepCount := max(len(begunSteps)-1, 0)
	switch {
	case err == nil:
		return &evaluation{remainingSteps: unlimitedSteps}, nil
	case exceededLimit:
		return &evaluation{remainingSteps: finishedStepCount}, nil
	case len(begunSteps) > 0:
		return &evaluation{remainingSteps: finishedStepCount, crash: err}, nil
	}
	return nil, err
}
