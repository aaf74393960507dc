package qsub

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// The option letters of qsub.
const (
	lettersWithoutValue = "EfhInVXxz"
	lettersWithValue    = "aAbcCdDeFijJkKlLmMNopPqrStTuvwW"
)

// Option is one flag and its value.
type Option struct {
	Flag  string // such as "-l"
	Value Word   // for a flag without a value, empty text with the flag's range
	Range diag.Range
	Err   error // why qsub rejects the option, or nil
}

// ParseOptions separates words into options and operands. Like qsub, it accepts options after an operand.
func ParseOptions(words []Word) (options []Option, operands []Word) {
	for len(words) > 0 {
		switch word := words[0]; {
		case word.Text == "--":
			return options, append(operands, words[1:]...)
		case len(word.Text) < 2 || word.Text[0] != '-':
			operands = append(operands, word)
			words = words[1:]
		default:
			options, words = appendOptionGroup(options, word, words[1:])
		}
	}
	return options, operands
}

// appendOptionGroup appends the options of one word, such as "-hI" or "-qlong". If the last option's value
// is the first of the following words, it consumes that word. It returns the words that remain.
func appendOptionGroup(options []Option, word Word, following []Word) ([]Option, []Word) {
	for index := 1; index < len(word.Text); index++ {
		letter, _ := utf8.DecodeRuneInString(word.Text[index:])
		option := Option{Flag: "-" + string(letter), Value: Word{Range: word.Range}, Range: word.Range}
		switch {
		case strings.ContainsRune(lettersWithoutValue, letter):
			options = append(options, option)
			continue
		case letter == '-':
			option.Flag = word.Text
			option.Err = fmt.Errorf("qsub has no option %q", word.Text)
		case !strings.ContainsRune(lettersWithValue, letter):
			option.Err = fmt.Errorf("qsub has no option %q", option.Flag)
		case index+1 < len(word.Text):
			option.Value = word.From(index + 1)
		case len(following) > 0:
			option.Value = following[0]
			option.Range = word.Range.Through(following[0].Range)
			following = following[1:]
		default:
			option.Err = fmt.Errorf("%s needs a value", option.Flag)
		}
		return append(options, option), following
	}
	return options, following
}

// Pair is one name=value item of a -l or -W list.
type Pair struct{ Name, Value Word }

// ParseResources parses the value of -l. A comma inside quotes or brackets is part of a value. After an error, it
// returns no pairs.
func ParseResources(list Word) ([]Pair, error) {
	var pairs []Pair
	for list.Text != "" {
		equals := strings.IndexAny(list.Text, "=,")
		if equals <= 0 || list.Text[equals] == ',' {
			item, _, _ := strings.Cut(list.Text, ",")
			return nil, fmt.Errorf("%q is not of the form resource=value", item)
		}
		value, rest := cutResourceValue(list.From(equals + 1).trimLeft())
		pairs = append(pairs, Pair{Name: list.Slice(0, equals).Trim(), Value: value})
		if rest.Text == "," {
			return nil, errors.New("the list of resources ends with a comma")
		}
		list = rest.From(min(1, len(rest.Text)))
	}
	return pairs, nil
}

// cutResourceValue splits list, the text after a "resource=" of -l, after its first value, and removes the quotes around that
// value. rest begins at the separating comma.
func cutResourceValue(list Word) (value, rest Word) {
	if strings.IndexAny(list.Text, `"'`) == 0 {
		if length := strings.IndexAny(list.Text[1:], `"'`); length >= 0 {
			return list.Slice(1, length+1), list.From(length + 2)
		}
	}
	inBrackets := false
	for i, c := range list.Text {
		if c == ',' && !inBrackets {
			return list.Slice(0, i), list.From(i)
		}
		inBrackets = c == '[' || inBrackets && c != ']'
	}
	return list, list.From(len(list.Text))
}

// ParseAttribute parses the value of -W. It is one attribute, whatever commas it has. Text that is not of the
// form name=value is the value of x, the resource manager extension attribute.
func ParseAttribute(text Word) Pair {
	if equals := strings.IndexByte(text.Text, '='); equals >= 0 {
		pair := Pair{Name: text.Slice(0, equals).Trim(), Value: text.From(equals + 1).Trim()}
		if pair.Name.Text != "" && pair.Value.Text != "" && !strings.ContainsAny(pair.Name.Text, diag.Whitespace) {
			return pair
		}
	}
	return Pair{Name: Word{Text: "x", Range: text.Range}, Value: text.Trim()}
}
