package secret

import "strings"

const blanks = " \t\r"

// continuation says whether the value of a keyword is on the following line.
type continuation int

const (
	noContinuation continuation = iota
	nextWord                    // the line ended in a backslash
	nextComment                 // a comment ended in a keyword
)

// scanner finds the secrets of a text, one segment at a time. A segment is a line or, in a line of
// XML, the text up to a closing tag.
type scanner struct {
	spans   []span
	pending continuation

	segment      string
	offset       int // of segment in the text
	commentStart int // the index after the segment's "#", or -1 before a comment
	inQuotes     bool
}

// findSecrets returns the sorted, disjoint spans of the secrets in text.
func findSecrets(text string) []span {
	var s scanner
	offset := 0
	for line := range strings.Lines(text) {
		separator := "\n"
		if strings.HasPrefix(strings.TrimLeft(line, blanks), "<") {
			separator = "</"
		}
		for segment := range strings.SplitAfterSeq(line, separator) {
			s.scanSegment(strings.TrimRight(strings.TrimSuffix(segment, separator), blanks+"\n"), offset)
			offset += len(segment)
		}
	}
	return s.spans
}

// scanSegment appends to s.spans the secrets of segment: a line, or in XML the text up to a closing tag. offset is its start
// in the whole text.
func (s *scanner) scanSegment(segment string, offset int) {
	s.segment = segment
	s.offset = offset
	s.commentStart = -1
	s.inQuotes = false
	previousWord := ""
	for index := s.scanContinuation(); index < len(segment); {
		if !isWordByte(segment[index]) {
			index = s.scanPunctuation(index)
			continue
		}
		start := index
		for index < len(segment) && isWordByte(segment[index]) {
			index++
		}
		word := segment[start:index]
		if level := classifyWord(word); level != notSensitive {
			index = s.scanKeyword(span{start: start, end: index}, level, previousWord)
		}
		previousWord = word
	}
}

// scanContinuation records the secret at the start of the current segment, if the previous line ended in a sensitive word or a
// backslash before its value. It clears s.pending unless the segment is blank, and returns the index at which to resume.
func (s *scanner) scanContinuation() int {
	if s.pending == noContinuation {
		return 0
	}
	start := s.findFirstNotIn(0, blanks+"#")
	if start == len(s.segment) {
		return start
	}
	pending := s.pending
	s.pending = noContinuation
	switch {
	case strings.Contains(s.segment[:start], "#") && !isDirective(s.segment[start:]):
		return s.recordSpan(start, len(s.segment))
	case pending == nextWord:
		return s.recordWord(start)
	default:
		return 0
	}
}

// isDirective reports whether the text after a "#" is read by a program, and so is not a comment.
func isDirective(text string) bool {
	return strings.HasPrefix(text, "PBS") || strings.HasPrefix(text, "SBATCH") || strings.HasPrefix(text, "INCLUDE")
}

// scanPunctuation handles the byte at index, which is outside a word: it tracks quotes and the start of a comment, and
// records the user information of a URL as a secret. It returns the index at which to resume.
func (s *scanner) scanPunctuation(index int) int {
	switch rest := s.segment[index:]; {
	case rest[0] == '"' && s.commentStart < 0:
		s.inQuotes = !s.inQuotes
	case rest[0] == '#' && !s.inQuotes && s.commentStart < 0 && !isDirective(rest[1:]):
		s.commentStart = index + 1
	case strings.HasPrefix(rest, "://"):
		start := index + len("://")
		url := s.segment[start:s.findBlank(start)]
		if at := strings.LastIndexByte(url, '@'); at > 0 {
			return s.recordSpan(start, start+at)
		}
		if !strings.Contains(url, "=") { // no query parameter can follow
			return start + len(url)
		}
	}
	return index + 1
}

// scanKeyword records the secret that a sensitive word of the segment introduces, if any: the value after it, or the whole
// comment that contains it. If the value is on the next line, it sets s.pending. level is the context in which the word
// introduces a secret, and previousWord is the word before it. It returns the index at which to resume.
func (s *scanner) scanKeyword(word span, level sensitivity, previousWord string) int {
	operator := s.findFirstNotIn(word.end, blanks)
	if level == inAnyContext {
		operator = s.findFirstNotIn(word.end, blanks+`"'`) // "password": "VALUE"
	}
	rest := s.segment[operator:]
	var previousByte byte
	if word.start > 0 {
		previousByte = s.segment[word.start-1]
	}
	// Such as "nodes=1:secret:ppn=2", "CLASSCFG[secret]", "/etc/passwd" and "queue secret is not started".
	isName := previousByte == '/' || level < inAnyContext && (strings.IndexByte(":=[+", previousByte) >= 0 || isObjectType(previousWord))

	switch {
	case level == toEndOfLine && (strings.Trim(s.segment[:word.start], blanks+"#>") == "" || strings.HasPrefix(rest, "=")):
		return s.recordPhrase(s.findFirstNotIn(operator, blanks+"=:"))
	case level == toEndOfLine:
		return word.end
	case strings.HasPrefix(rest, "="):
		return s.scanAssignment(word, operator)
	case isName:
		return word.end
	case strings.HasPrefix(rest, ":"):
		return s.recordPhrase(s.findFirstNotIn(operator+1, blanks))
	case level == inAssignment:
		return word.end
	case s.commentStart >= 0:
		if rest == "" || rest == "is" || rest == `\` {
			s.pending = nextComment
		}
		return s.recordSpan(s.findFirstNotIn(s.commentStart, blanks+"#"), len(s.segment))
	case operator == word.end:
		return word.end
	case level == inAnyContext, strings.HasPrefix(rest, "is ") && !s.isUpperCase(word):
		return s.recordPhrase(s.findFirstNotIn(word.end, blanks))
	case s.isUpperCase(word) && previousWord == "" && s.findBlank(operator) == len(s.segment): // a parameter and its value
		return s.recordPhrase(operator)
	}
	return word.end
}

// scanAssignment records as a secret the value that is assigned to name by the "=" at index operator. It returns the index
// at which to resume.
func (s *scanner) scanAssignment(name span, operator int) int {
	start := s.findFirstNotIn(operator+1, blanks)
	value := s.segment[start:]
	if len(value) >= len("value") && strings.EqualFold(s.segment[name.start:name.end]+value[:len("value")], "keyvalue") {
		return start // KEY=VALUE in a usage message
	}
	if value != "" && (value[0] == '"' && !s.inQuotes || value[0] == '\'') {
		if length := findClosingQuote(value); length > 0 {
			return s.recordSpan(start+1, start+length) + 1
		}
	}
	isCompact := start == name.end+1
	if value == "" || value == `\` || !isCompact && (s.commentStart >= 0 || !s.isUpperCase(name)) {
		return s.recordPhrase(start)
	}
	return s.recordWord(start)
}

// findClosingQuote returns the index of the unescaped quote that closes the one at text[0], or -1.
func findClosingQuote(text string) int {
	for index := 1; index < len(text); index++ {
		switch text[index] {
		case '\\':
			index++
		case text[0]:
			return index
		}
	}
	return -1
}

// recordWord records as a secret the text from start to the next blank, without a closing quote or a line-joining backslash.
// It returns the index after the secret.
func (s *scanner) recordWord(start int) int {
	word := strings.TrimSuffix(s.segment[start:s.findBlank(start)], `\`)
	if quote := strings.LastIndexByte(word, '"'); quote >= 0 && s.inQuotes {
		word = word[:quote]
	}
	return s.recordSpan(start, start+len(word))
}

// recordPhrase records as a secret the text from start to the end of the segment, or of the enclosing quoted string, and
// returns the index after it. If that text is a backslash, or is empty within a comment, the secret is expected on the next
// line. A text such as "unset -> [withheld]" has no secret, and is not recorded.
func (s *scanner) recordPhrase(start int) int {
	phrase := s.segment[start:]
	if phrase == `\` {
		s.pending = nextWord
		return len(s.segment)
	}
	if phrase == "" && s.commentStart >= 0 {
		s.pending = nextComment
	}
	if quote := strings.LastIndexByte(phrase, '"'); quote >= 0 && s.inQuotes {
		phrase = phrase[:quote]
	}
	if isWithheldChange(phrase) {
		return start + len(phrase)
	}
	return s.recordSpan(start, start+len(phrase))
}

// recordSpan records segment[start:end] as a secret, in place of those that it covers, and returns end. An empty range is
// ignored.
func (s *scanner) recordSpan(start, end int) int {
	if start == end {
		return end
	}
	for len(s.spans) > 0 && s.spans[len(s.spans)-1].start >= s.offset+start {
		s.spans = s.spans[:len(s.spans)-1]
	}
	s.spans = append(s.spans, span{start: s.offset + start, end: s.offset + end})
	return end
}

// findFirstNotIn returns the index of the first byte of the segment, from start on, that is not in cutset, or the segment's length.
func (s *scanner) findFirstNotIn(start int, cutset string) int {
	return len(s.segment) - len(strings.TrimLeft(s.segment[start:], cutset))
}

// findBlank returns the index of the first blank from start on, or the length of the segment.
func (s *scanner) findBlank(start int) int {
	if length := strings.IndexAny(s.segment[start:], blanks); length >= 0 {
		return start + length
	}
	return len(s.segment)
}

func (s *scanner) isUpperCase(word span) bool {
	text := s.segment[word.start:word.end]
	return text == strings.ToUpper(text)
}
