package listing

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
)

const jobHeading = "Job Id:"

// ParseJobs calls visit for each job of qstat -f or qstat -x. Record.Fields is reused between calls. For truncated XML, it
// returns an error after visiting the complete jobs. In XML, a job that is not well formed is visited with Malformed set. In
// text, it ignores what is outside a job, and never fails.
func ParseJobs(file *diag.File, visit func(Record)) error {
	xmlOffset := strings.Index(file.Text, "<Job>")
	if xmlOffset < 0 {
		xmlOffset = strings.Index(file.Text, "<Data>")
	}
	if xmlOffset >= 0 && !strings.Contains(file.Text[:xmlOffset], jobHeading) {
		return parseXMLJobs(file.FullRange().From(xmlOffset), visit)
	}
	parser := textJobParser{visit: visit, job: Record{Kind: "job"}}
	for line := range file.Lines() {
		parser.parseLine(paste.TrimReplyPrefix(line))
	}
	parser.endJob()
	return nil
}

// parseJobHeading returns the job ID of a "Job Id:" line.
func parseJobHeading(line diag.Range) (id diag.Range, ok bool) {
	text := line.Text()
	indent := len(text) - len(strings.TrimLeft(text, " "))
	headingEnd := indent + len(jobHeading)
	if len(text) < headingEnd || !strings.EqualFold(text[indent:headingEnd], jobHeading) {
		return line, false
	}
	id = line.From(headingEnd).Trim()
	return id, id.Len() > 0 && !strings.ContainsAny(id.Text(), " \t")
}

// textJobParser parses qstat -f line by line.
type textJobParser struct {
	visit        func(Record)
	job          Record // Name is invalid between jobs
	openField    *Field // the last field, if the next line may continue its value
	continuation []byte // the wrapped rest of openField's value
}

// parseLine handles one line of qstat -f: it starts a job, adds a field or continues one. A shell prompt or a Markdown fence
// ends the job, and text outside a job is ignored.
func (p *textJobParser) parseLine(line diag.Range) {
	if id, ok := parseJobHeading(line); ok {
		p.endJob()
		p.job.Name = id
		return
	}
	if !p.job.Name.IsValid() || line.Trim().Len() == 0 {
		return
	}
	field, isField := parseField(line)
	if isField && p.openField != nil && startsWithTab(line) {
		// qstat starts a continuation line with a tab, but in some pastes every field starts with one.
		isField = startsWithTab(p.openField.NameRange.Line())
	}
	inEnvironment := p.openField != nil && p.openField.Name == "Variable_List" // its value may contain any text
	switch {
	case isField:
		p.endField()
		p.job.Fields = append(p.job.Fields, field)
		p.openField = &p.job.Fields[len(p.job.Fields)-1]
	case !startsWithTab(line) && !inEnvironment && paste.IsFenceOrPrompt(line):
		p.endJob()
	case p.openField != nil:
		p.continueField(line)
	}
}

// continueField appends line to the value of the last field. If that attribute's value is always one word, and line has a space
// or is unindented after a line too short to have been wrapped, it takes line for prose and ends the field instead.
func (p *textJobParser) continueField(line diag.Range) {
	const minWrappedWidth = 60
	field := p.openField
	text := line.Trim()
	isIndented := text.Start > line.Start
	if hasSingleWordValue(field.Name) {
		isTooShortToWrap := field.Value != "" && field.Range.End-field.NameRange.Start <= minWrappedWidth
		if strings.Contains(text.Text(), " ") || !isIndented && isTooShortToWrap {
			p.endField()
			return
		}
	} else if !isIndented { // a mail client wraps at a space
		p.continuation = append(p.continuation, ' ')
	}
	p.continuation = append(p.continuation, text.Text()...)
	field.Range = field.Range.Through(text)
}

// endField appends the collected continuation lines to the value of the last field, which no further line may then continue.
func (p *textJobParser) endField() {
	if len(p.continuation) > 0 {
		p.openField.Value += string(p.continuation)
	}
	p.continuation = p.continuation[:0]
	p.openField = nil
}

// endJob passes the current job, if there is one, to visit, and resets it.
func (p *textJobParser) endJob() {
	p.endField()
	if p.job.Name.IsValid() {
		p.visit(p.job)
	}
	p.job.Name = diag.Range{}
	p.job.Fields = p.job.Fields[:0]
}

// hasSingleWordValue reports whether the job attribute's value never contains a space.
func hasSingleWordValue(name string) bool {
	switch name {
	case "exec_host", "depend", "job_state", "queue", "euser", "egroup", "Job_Owner", "Hold_Types":
		return true
	}
	return strings.HasPrefix(name, "Resource_List.")
}
