package autofix

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// candidate is a finding with a fix. Its edits are applied all together or not at all.
type candidate struct {
	finding diag.Finding
	index   int    // in the list of findings
	hazard  string // why the fix is not safe; "" if it is, or if it has not been verified yet
}

// listCandidates returns a candidate for each of findings whose fix changes some text.
func listCandidates(findings diag.Findings) []*candidate {
	changesText := func(edit diag.Edit) bool { return edit.Text != edit.Range.Text() }
	var candidates []*candidate
	for i, finding := range findings {
		if slices.ContainsFunc(finding.Fix, changesText) {
			candidates = append(candidates, &candidate{finding: finding, index: i})
		}
	}
	return candidates
}

// splitOverlapping returns the candidates whose edits touch no edit of an earlier one, and the rest.
func splitOverlapping(candidates []*candidate) (disjoint, overlapping []*candidate) {
	type position struct {
		fileName string
		offset   int
	}
	isTaken := map[position]bool{}
	for _, c := range candidates {
		var positions []position
		for _, edit := range c.finding.Fix {
			for offset := edit.Range.Start; offset <= edit.Range.End; offset++ {
				positions = append(positions, position{fileName: edit.Range.File.Name, offset: offset})
			}
		}
		if slices.ContainsFunc(positions, func(p position) bool { return isTaken[p] }) {
			overlapping = append(overlapping, c)
			continue
		}
		for _, p := range positions {
			isTaken[p] = true
		}
		disjoint = append(disjoint, c)
	}
	return disjoint, overlapping
}

// revision is a site compiled from the original inputs with some files replaced by edited copies.
type revision struct {
	site        *compile.Site
	inputs      []source.Input        // the original ones
	editedFiles map[string]*diag.File // by name
	files       map[string]*diag.File // every file read, included ones too, by name
}

// loadRevision compiles inputs, with each file replaced by the one of the same name in editedFiles, which may be nil.
func loadRevision(inputs []source.Input, editedFiles map[string]*diag.File) (*revision, error) {
	r := &revision{inputs: inputs, editedFiles: editedFiles, files: map[string]*diag.File{}}
	editedInputs := slices.Clone(inputs)
	for i, input := range inputs {
		if !input.IsPasted { // the parts of a paste share one name, and none is the text of that file
			editedInputs[i].File = r.recordFile(input.File)
		}
		if input.Include == nil {
			continue
		}
		editedInputs[i].Include = func(name string) (*diag.File, error) {
			file, err := input.Include(name)
			if err != nil {
				return nil, err
			}
			return r.recordFile(file), nil
		}
	}
	var err error
	r.site, err = compile.LoadInputs(editedInputs)
	return r, err
}

// recordFile adds this revision's version of file to r.files, and returns that version.
func (r *revision) recordFile(file *diag.File) *diag.File {
	file = cmp.Or(r.editedFiles[file.Name], file)
	r.files[file.Name] = file
	return file
}

// canApply reports whether every edit of c refers to this revision's text of a file, not to a copy with
// masked keys or stripped paste artefacts. If isWritable is not nil, the file must also be in it.
func (r *revision) canApply(c *candidate, isWritable map[string]bool) bool {
	for _, edit := range c.finding.Fix {
		if !edit.Range.IsValid() {
			return false
		}
		file := r.files[edit.Range.File.Name]
		if file == nil || file.Text != edit.Range.File.Text || isWritable != nil && !isWritable[file.Name] {
			return false
		}
	}
	return true
}

// sourceLine identifies a line of a file.
type sourceLine struct {
	fileName string
	number   int
}

// locateLine returns the line on which location starts, or the zero value if location is invalid. Its number starts at 1.
func locateLine(location diag.Range) sourceLine {
	if !location.IsValid() {
		return sourceLine{}
	}
	number, _ := location.Position()
	return sourceLine{fileName: location.File.Name, number: number}
}

// candidateEdit is one edit, and the candidate that it belongs to.
type candidateEdit struct {
	diag.Edit
	owner *candidate
}

// applyEdits returns the revision with the edits of candidates, which must not overlap. It also returns
// the candidates that edited each line of the new revision.
func (r *revision) applyEdits(candidates []*candidate) (*revision, map[sourceLine][]*candidate, error) {
	editsByFile := map[string][]candidateEdit{}
	for _, c := range candidates {
		for _, edit := range c.finding.Fix {
			name := edit.Range.File.Name
			editsByFile[name] = append(editsByFile[name], candidateEdit{Edit: edit, owner: c})
		}
	}
	editedFiles := map[string]*diag.File{}
	maps.Copy(editedFiles, r.editedFiles)
	candidatesByLine := map[sourceLine][]*candidate{}
	for name, edits := range editsByFile {
		slices.SortStableFunc(edits, func(a, b candidateEdit) int { return cmp.Compare(a.Range.Start, b.Range.Start) })
		text, offsets := replaceRanges(r.files[name].Text, edits)
		file := &diag.File{Name: name, Text: text, ByteOrderMark: r.files[name].ByteOrderMark}
		editedFiles[name] = file
		for i, edit := range edits {
			line := locateLine(file.FullRange().From(offsets[i]))
			candidatesByLine[line] = append(candidatesByLine[line], edit.owner)
		}
	}
	edited, err := loadRevision(r.inputs, editedFiles)
	return edited, candidatesByLine, err
}

// replaceRanges applies edits, which are sorted by start, to text. It returns the new text and the offset
// of each replacement in it. A newline that an edit adds to a CRLF line becomes CRLF.
func replaceRanges(text string, edits []candidateEdit) (string, []int) {
	var output strings.Builder
	offsets := make([]int, len(edits))
	consumed := 0
	for i, edit := range edits {
		replacement := edit.Text
		isCRLF := strings.HasPrefix(text[edit.Range.Line().End:], "\r\n")
		if isCRLF && !strings.Contains(edit.Range.Text()+replacement, "\r") {
			replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
		}
		output.WriteString(text[consumed:max(consumed, edit.Range.Start)])
		offsets[i] = output.Len()
		output.WriteString(replacement)
		consumed = max(consumed, edit.Range.End)
	}
	output.WriteString(text[consumed:])
	return output.String(), offsets
}
