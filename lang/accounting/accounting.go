// Package accounting parses the syntax of a Torque or PBS Pro accounting log, which has one record per line:
//
//	10/25/2012 16:41:28;Q;3.head;queue=batch
package accounting

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/lang/paste"
)

// Kind is a record's type letter.
type Kind byte

// The record types of job events. A log may contain other types.
const (
	Queued  Kind = 'Q' // the job entered a queue
	Started Kind = 'S'
	Rerun   Kind = 'R' // the job was stopped and requeued
	Ended   Kind = 'E'
	Deleted Kind = 'D'
	Aborted Kind = 'A'
)

// Record is one line of a log. Its strings share memory with that line: clone those that are retained.
type Record struct {
	Line    int
	Clock   int64 // the server's local date and time, converted to Unix time as if it were UTC
	Kind    Kind
	ID      string // the full job ID, such as "12[3].head"
	Message string
}

// ErrSyntax is returned for a line that is not a record.
var ErrSyntax = errors.New("not an accounting record")

// maxLineLength is large because exec_host lists every slot of a job.
const maxLineLength = 16 << 20

// Records iterates over the records of a log. It joins lines that a mail client has wrapped, and skips blank lines, shell
// prompts and Markdown fences. For any other line that is not a record, it yields ErrSyntax with Line set, and continues. A
// read error ends the sequence.
func Records(reader io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		scanner := bufio.NewScanner(reader)
		scanner.Buffer(make([]byte, 1<<16), maxLineLength)
		var pending Record // not yet yielded, because the next line may continue it
		var continuation strings.Builder
		flushPending := func() (keepGoing bool) {
			record := pending
			record.Message += continuation.String()
			pending = Record{}
			continuation.Reset()
			return record.Line == 0 || yield(record, nil)
		}
		lineNumber := 1
		for ; scanner.Scan(); lineNumber++ {
			line := strings.TrimSpace(paste.StripEscapes(scanner.Text()))
			record, err := Parse(line)
			record.Line = lineNumber
			if err != nil {
				line = paste.StripDecorations(line)
			}
			if line == "" {
				continue
			}
			if err != nil && pending.Line > 0 && isContinuation(line) {
				continuation.WriteString(" " + line)
				continue
			}
			if !flushPending() {
				return
			}
			if err == nil {
				pending = record
			} else if !yield(record, err) {
				return
			}
		}
		if !flushPending() {
			return
		}
		if err := scanner.Err(); err != nil {
			yield(Record{Line: lineNumber}, err)
		}
	}
}

// isContinuation reports whether line starts with "name=", as the rest of a record that was wrapped at a space does.
func isContinuation(line string) bool {
	name, _, isAssignment := strings.Cut(line, "=")
	return isAssignment && !strings.ContainsAny(name, " ;")
}

// Parse parses one line. It ignores any text before the date, such as the file name that grep prints. It leaves Line unset, and
// returns ErrSyntax for a line that is not a record.
func Parse(line string) (Record, error) {
	const layout = "01/02/2006 15:04:05"
	timestamp, rest, _ := strings.Cut(line, ";")
	kind, rest, _ := strings.Cut(rest, ";")
	id, message, isComplete := strings.Cut(rest, ";")
	if !isComplete || len(timestamp) < len(layout) || len(kind) != 1 || id == "" {
		return Record{}, ErrSyntax
	}
	clock, err := time.Parse(layout, timestamp[len(timestamp)-len(layout):])
	if err != nil {
		return Record{}, ErrSyntax
	}
	return Record{Clock: clock.Unix(), Kind: Kind(kind[0]), ID: id, Message: message}, nil
}

// Fields iterates over the name=value pairs of the message.
func (r Record) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for rest := r.Message; ; {
			before, after, found := strings.Cut(rest, "=")
			if !found {
				return
			}
			name := before[strings.LastIndexByte(before, ' ')+1:]
			var value string
			value, rest = cutValue(name, after)
			if !yield(name, value) {
				return
			}
		}
	}
}

// cutValue splits text after its first value, which belongs to the field name. PBS Pro quotes a value that contains spaces.
// Torque does not, so an account or a group extends to the next field.
func cutValue(name, text string) (value, rest string) {
	if text != "" && (text[0] == '"' || text[0] == '\'') {
		value, rest, isClosed := strings.Cut(text[1:], text[:1])
		if isClosed && (rest == "" || rest[0] == ' ') {
			return value, rest
		}
	}
	if name == "account" || name == "group" {
		return cutSpacedValue(name, text)
	}
	value, rest, _ = strings.Cut(text, " ")
	return value, rest
}

// cutSpacedValue splits text after its first value, which belongs to the field fieldName and may contain unquoted spaces. An
// account may contain "=" too, so it extends to a following jobname field, unless a project field precedes that.
func cutSpacedValue(fieldName, text string) (value, rest string) {
	if fieldName == "account" {
		if end := strings.LastIndex(text, " jobname="); end >= 0 && !strings.Contains(text[:end], " project=") {
			return text[:end], text[end:]
		}
	}
	end := strings.IndexByte(text, ' ')
	if end < 0 {
		return text, ""
	}
	nextName, _, _ := strings.Cut(text[end:], "=")
	end += strings.LastIndexByte(nextName, ' ')
	return strings.TrimRight(text[:end], " "), text[end:]
}
