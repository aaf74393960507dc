package listing

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// parseXMLJobs calls visit for each job in the output of qstat -x, and returns an error if that is truncated. It does not use
// encoding/xml: older servers do not escape user text, which an XML parser rejects, and the run command reads tens of megabytes
// of it in each iteration. It skips a job without an ID.
func parseXMLJobs(document diag.Range, visit func(Record)) error {
	scanner := xmlJobScanner{rest: document, dottedNames: map[[2]string]string{}}
	job := Record{Kind: "job"}
	for {
		_, after, found := scanner.rest.Cut("<Job>")
		if !found {
			break
		}
		scanner.rest = after
		job.Name = diag.Range{}
		job.Fields = job.Fields[:0]
		job.Malformed = diag.Range{}
		// Torque does not escape the name of an unknown resource, which a routing queue accepts.
		if isClosed := scanner.scanElements(&job, ""); !isClosed {
			malformed, rest, hasEnd := cutJobEnd(scanner.rest)
			if !hasEnd {
				return scanner.newTruncationError()
			}
			job.Malformed = malformed
			scanner.rest = rest
		}
		if job.Name.IsValid() {
			visit(job)
		}
	}
	prolog := document.File.Text[:document.Start+min(document.Len(), len("<Data>"))]
	if strings.Contains(prolog, "<Data>") && !strings.Contains(scanner.rest.Text(), "</Data>") {
		return scanner.newTruncationError()
	}
	return nil
}

// cutJobEnd splits text after the first </Job> tag that is followed by the next job or the end of the list.
func cutJobEnd(text diag.Range) (before, after diag.Range, found bool) {
	after = text
	for {
		_, after, found = after.Cut("</Job>")
		if !found {
			return text, text, false
		}
		next := strings.TrimLeft(after.Text(), " \t\r\n")
		if strings.HasPrefix(next, "<Job>") || strings.HasPrefix(next, "</Data>") {
			return text.Slice(0, text.Len()-after.Len()), after, true
		}
	}
}

type xmlJobScanner struct {
	rest        diag.Range           // the unread input
	dottedNames map[[2]string]string // interned names such as "Resource_List.mem", by parent and child
}

func (s *xmlJobScanner) newTruncationError() error {
	return fmt.Errorf("%s: the XML job list is truncated", s.rest)
}

// scanElements consumes the input through the closing tag of parent, or of the job if parent is "". It stores the job's ID
// and attributes in job, and reports whether it found that tag.
func (s *xmlJobScanner) scanElements(job *Record, parent string) (isClosed bool) {
	for {
		start := s.rest
		before, after, _ := s.rest.Cut("<")
		tag, after, found := after.Cut(">")
		if !found {
			return false
		}
		s.rest = after
		if !job.Name.IsValid() && before.Trim().Len() > 0 { // before Torque 2.3 the job ID has no tag
			job.Name = before.Trim()
		}
		switch name := tag.Text(); {
		case strings.HasPrefix(name, "/"):
			if name == "/"+cmp.Or(parent, "Job") {
				return true
			}
			s.rest = start
			return false
		case strings.HasSuffix(name, "/"): // an empty element
		case parent == "" && (name == "Resource_List" || name == "resources_used" || name == "Walltime"):
			if isClosed := s.scanElements(job, name); !isClosed {
				return false
			}
		default:
			value, isClosed := s.scanValue(name)
			if !isClosed || parent != "" && strings.Contains(value.Text(), "</Job>") {
				s.rest = start
				return false
			}
			if name == "Job_Id" && !job.Name.IsValid() {
				job.Name = value
				continue
			}
			job.Fields = append(job.Fields, Field{
				Name: s.joinName(parent, name), Value: joinLines(html.UnescapeString(value.Text())), NameRange: tag, Range: value,
			})
		}
	}
}

// scanValue consumes the input through the closing tag of the element name, and returns the text before that tag.
func (s *xmlJobScanner) scanValue(name string) (value diag.Range, isClosed bool) {
	text := s.rest.Text()
	for end := 0; ; end += len("</") {
		distance := strings.Index(text[end:], "</")
		if distance < 0 {
			return s.rest, false
		}
		end += distance
		if after, ok := strings.CutPrefix(text[end+len("</"):], name); ok && strings.HasPrefix(after, ">") {
			value = s.rest.Slice(0, end).Trim()
			s.rest = s.rest.From(len(text) - len(after) + len(">"))
			return value, true
		}
	}
}

// joinName returns "parent.child", or child if parent is "".
func (s *xmlJobScanner) joinName(parent, child string) string {
	if parent == "" {
		return child
	}
	key := [2]string{parent, child}
	if s.dottedNames[key] == "" {
		s.dottedNames[key] = parent + "." + child
	}
	return s.dottedNames[key]
}
