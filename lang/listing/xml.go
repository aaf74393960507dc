package listing

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

const maxElementDepth = 32

// IsXML reports whether the file contains one of Torque's XML formats.
func IsXML(file *diag.File) bool { return findRootElement(file.Text) >= 0 }

// findRootElement returns the offset of the root element, or -1.
func findRootElement(text string) int {
	for _, tag := range []string{"<server_db>", "<queue>", "<Data>", "<Node>"} {
		if offset := strings.Index(text, tag); offset >= 0 && strings.Contains(text[offset:], "</") {
			return offset
		}
	}
	return -1
}

// openElement is an XML element whose closing tag has not been read.
type openElement struct {
	name        string
	startTag    diag.Range
	text        []byte
	hasChildren bool
}

// ParseXML parses pbsnodes -x, serverdb and queue files. Of the last two it returns only the children of <attributes>.
func ParseXML(file *diag.File) ([]Record, error) {
	start := findRootElement(file.Text)
	if start < 0 {
		return nil, fmt.Errorf("%s: not in one of Torque's XML forms", file.Name)
	}
	document := file.FullRange().Slice(start, start+strings.LastIndexByte(file.Text[start:], '>')+1)
	masked := maskInvalidXML(document.Text())
	decoder := xml.NewDecoder(strings.NewReader(masked))
	decoder.Strict = false // Torque does not escape "&"
	var records []Record
	var stack []openElement
	for {
		tokenStart := int(decoder.InputOffset())
		token, err := decoder.Token()
		tokenRange := document.Slice(tokenStart, int(decoder.InputOffset()))
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tokenRange, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(stack) == maxElementDepth {
				return nil, fmt.Errorf("%s: elements are nested more than %d deep", tokenRange, maxElementDepth)
			}
			if len(stack) > 0 {
				stack[len(stack)-1].hasChildren = true
			}
			if kind := getRecordKind(token.Name.Local); kind != "" && len(stack) < 2 {
				records = append(records, Record{Kind: kind, Name: tokenRange.Slice(0, 0)})
			}
			stack = append(stack, openElement{name: token.Name.Local, startTag: tokenRange})
		case xml.CharData:
			if raw := tokenRange.Text(); raw != masked[tokenStart:tokenStart+len(raw)] {
				token = xml.CharData(html.UnescapeString(raw))
			}
			if len(stack) > 0 {
				stack[len(stack)-1].text = append(stack[len(stack)-1].text, token...)
			}
		case xml.EndElement:
			if len(stack) > 1 && len(records) > 0 && !stack[len(stack)-1].hasChildren {
				records[len(records)-1].addLeaf(stack, tokenRange)
			}
			stack = stack[:len(stack)-1]
		}
	}
}

// getRecordKind returns the Record.Kind that an element starts, or "".
func getRecordKind(elementName string) string {
	switch elementName {
	case "server_db":
		return "server"
	case "queue", "Node":
		return strings.ToLower(elementName)
	}
	return ""
}

// addLeaf stores the innermost element of stack, which ends at endTag, as the record's name or as a field. It ignores any
// other element that is outside <attributes> and <Node>.
func (r *Record) addLeaf(stack []openElement, endTag diag.Range) {
	leaf := stack[len(stack)-1]
	parentName := stack[len(stack)-2].name
	valueRange := diag.Range{File: endTag.File, Start: leaf.startTag.End, End: endTag.Start}.Trim()
	field := Field{Name: leaf.name, Value: joinLines(strings.TrimSpace(string(leaf.text))), NameRange: leaf.startTag, Range: valueRange}
	switch {
	case leaf.name == "name" && getRecordKind(parentName) != "":
		r.Name = valueRange
	case parentName == "attributes" || parentName == "Node":
		r.Fields = append(r.Fields, field)
	case len(stack) > 2 && stack[len(stack)-3].name == "attributes":
		field.Name = parentName + "." + field.Name
		r.Fields = append(r.Fields, field)
	}
}

// joinLines replaces each run of whitespace with one space if value contains a newline, which a mail
// client or a user may have inserted.
func joinLines(value string) string {
	if !strings.Contains(value, "\n") {
		return value
	}
	return strings.Join(strings.Fields(value), " ")
}
