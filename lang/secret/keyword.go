package secret

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// sensitivity is the context in which a word introduces a secret. Each level includes the lower ones.
type sensitivity int

const (
	notSensitive sensitivity = iota
	inAssignment             // only before "=" or ":"
	inComment                // also anywhere in a comment; elsewhere the word may be the name of a queue or a user
	inAnyContext             // also before any other text
	toEndOfLine              // in a file of Slurm, where a space or a "#" in a password cuts it short and must not reveal the rest
)

// keywords are matched against the end of each underscore-separated part of a word.
var keywords = []struct {
	text        string
	sensitivity sensitivity
	isCommonEnd bool // ordinary words end in it ("bypass", "monkey"), so it must be the whole part or start a camel-case word
}{
	{text: "storagepass", sensitivity: toEndOfLine},
	{text: "jobcomppass", sensitivity: toEndOfLine},
	{text: "password", sensitivity: inAnyContext},
	{text: "passwd", sensitivity: inAnyContext},
	{text: "passphrase", sensitivity: inAnyContext},
	{text: "passcode", sensitivity: inAnyContext},
	{text: "passwords", sensitivity: inComment},
	{text: "secret", sensitivity: inComment},
	{text: "token", sensitivity: inComment},
	{text: "cskey", sensitivity: inComment},
	{text: "apikey", sensitivity: inComment},
	{text: "secretkey", sensitivity: inComment},
	{text: "key", sensitivity: inComment, isCommonEnd: true},
	{text: "pwd", sensitivity: inComment, isCommonEnd: true},
	{text: "pw", sensitivity: inComment, isCommonEnd: true},
	{text: "pass", sensitivity: inAssignment, isCommonEnd: true},
	{text: "credentials", sensitivity: inAssignment},
}

// classifyWord returns the context in which word introduces a secret: the highest sensitivity of its underscore-separated
// parts.
func classifyWord(word string) sensitivity {
	highest := notSensitive
	for part := range strings.SplitSeq(word, "_") {
		highest = max(highest, classifyPart(part))
	}
	return highest
}

// classifyPart returns the context in which part, a word without underscores, introduces a secret. That is the sensitivity
// of the keyword that it ends in, ignoring trailing digits, or of StoragePass if it is a misspelling of that.
func classifyPart(part string) sensitivity {
	for part != "" && scan.IsDigit(part[len(part)-1]) {
		part = part[:len(part)-1]
	}
	for i := range keywords {
		keyword := &keywords[i]
		start := len(part) - len(keyword.text)
		if start < 0 || part[start]|asciiLowerCaseBit != keyword.text[0] || !strings.EqualFold(part[start:], keyword.text) {
			continue
		}
		startsWord := start == 0 || isUpper(part[start]) && !isUpper(part[start-1])
		if startsWord || !keyword.isCommonEnd {
			return keyword.sensitivity
		}
		if keyword.text == "key" && isUpper(part[start]) { // such as AUTHKEY
			return inAssignment
		}
	}
	if isMisspelledStoragePass(part) {
		return toEndOfLine
	}
	return notSensitive
}

// isMisspelledStoragePass reports whether part starts with "s" and is within two edits of StoragePass. The finding on such a
// key quotes its line, which holds the database's password.
func isMisspelledStoragePass(part string) bool {
	const keyword, maxDistance = "storagepass", 2
	return max(len(part)-len(keyword), len(keyword)-len(part)) <= maxDistance && part[0]|asciiLowerCaseBit == keyword[0] &&
		levenshtein.ComputeDistance(strings.ToLower(part), keyword) <= maxDistance
}

// isObjectType reports whether word is followed by an object's name in messages, as in "queue secret: ...".
func isObjectType(word string) bool {
	return slices.Contains([]string{"queue", "class", "node", "nodes", "feature", "group", "qos", "reservation", "partition"}, word)
}

const asciiLowerCaseBit = 0x20

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isWordByte(c byte) bool { return isUpper(c&^asciiLowerCaseBit) || scan.IsDigit(c) || c == '_' }
