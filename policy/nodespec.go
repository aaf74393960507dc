package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// Chunk is one part of a node specification: "2:ppn=8:ib", or "node01:ppn=4".
type Chunk struct {
	Count    int    // of nodes; 1 when Host is set
	Host     string // the leading word, when it is not a number. Torque takes a feature there too.
	PPN      int    // at least 1
	GPUs     int
	MICs     int
	Features []string

	// HasUnitPPN distinguishes "ppn=1" from no ppn, as JOBNODEMATCHPOLICY EXACTPROC does.
	HasUnitPPN bool
}

// NodeSpec is the value of "-l nodes=": its parts, joined by "+".
type NodeSpec []Chunk

// ParseNodeSpec parses a value of qsub's nodes resource, such as "2:ppn=8:ib+node7". The fields after "#" are added to every part, and a
// GPU mode is discarded.
func ParseNodeSpec(text string) (NodeSpec, error) {
	var spec NodeSpec
	text, common, hasCommon := strings.Cut(text, "#") // what follows "#" applies to every part
	if strings.Contains(common, "+") {
		return nil, fmt.Errorf("%q follows a #, and so cannot hold a +", common)
	}
	for part := range strings.SplitSeq(text, "+") {
		if hasCommon {
			part += ":" + strings.ReplaceAll(common, "#", ":")
		}
		chunk := Chunk{Count: 1, PPN: 1}
		isFirstField := true
		for word := range strings.SplitSeq(part, ":") {
			if err := chunk.parseField(word, isFirstField); err != nil {
				return nil, err
			}
			isFirstField = false
		}
		spec = append(spec, chunk)
	}
	return spec, nil
}

// gpuModes may follow "gpus=". They look like features, but do not constrain the node.
var gpuModes = []string{"default", "exclusive", "exclusive_process", "exclusive_thread", "reseterr", "shared"}

// FindGPUMode returns the first GPU mode, such as "shared", after "gpus=" in a node specification, or "".
func FindGPUMode(text string) string {
	_, afterGPUs, _ := strings.Cut(text, "gpus=")
	for word := range strings.FieldsFuncSeq(afterGPUs, func(r rune) bool { return r == ':' || r == '+' }) {
		if slices.Contains(gpuModes, strings.ToLower(word)) {
			return word
		}
	}
	return ""
}

// parseField adds one colon-separated field of a node specification to c: ppn=, gpus=, mics= or a feature. If isFirstField is
// true, a number is the node count and a name is the Host. A GPU mode after gpus= is discarded.
func (c *Chunk) parseField(word string, isFirstField bool) error {
	name, value, hasValue := strings.Cut(word, "=")
	parseCount := func(field *int, text string) error {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || n < 1 || text[0] == '+' {
			return fmt.Errorf("%q needs a positive number", word)
		}
		*field = int(n)
		return nil
	}
	switch {
	case word == "":
		return fmt.Errorf("a part of the node specification is empty")
	case name == "ppn" && hasValue:
		err := parseCount(&c.PPN, value)
		c.HasUnitPPN = c.PPN == 1
		return err
	case name == "gpus" && hasValue:
		return parseCount(&c.GPUs, value)
	case name == "mics" && hasValue:
		return parseCount(&c.MICs, value)
	case hasValue:
		return fmt.Errorf("%q does not belong in a node specification", word)
	case isFirstField && scan.IsDigits(word):
		return parseCount(&c.Count, word)
	case !unicode.IsLetter(rune(word[0])):
		return fmt.Errorf("%q is not a host or feature: it must begin with a letter", word)
	case c.GPUs > 0 && slices.Contains(gpuModes, strings.ToLower(word)):
	case isFirstField:
		c.Host = word
	default:
		c.Features = append(c.Features, word)
	}
	return nil
}

// Nodes returns the total number of nodes in all parts of the specification.
func (spec NodeSpec) Nodes() int {
	n := 0
	for _, c := range spec {
		n += c.Count
	}
	return n
}

// Cores returns the number of processors requested.
func (spec NodeSpec) Cores() int {
	n := 0
	for _, c := range spec {
		n += c.Count * c.PPN
	}
	return n
}

// String returns the specification in the syntax of "-l nodes=". It omits ppn=1.
func (spec NodeSpec) String() string { return spec.format(false) }

// FormatRequest returns the specification in the syntax of "-l nodes=", with ppn=1 in each part that states it.
func (spec NodeSpec) FormatRequest() string { return spec.format(true) }

// format implements String and, if keepsUnitPPN is true, FormatRequest.
func (spec NodeSpec) format(keepsUnitPPN bool) string {
	parts := make([]string, len(spec))
	for i, c := range spec {
		words := []string{c.Host}
		if c.Host == "" {
			words[0] = strconv.Itoa(c.Count)
		}
		if c.PPN > 1 || keepsUnitPPN && c.HasUnitPPN {
			words = append(words, "ppn="+strconv.Itoa(c.PPN))
		}
		// Maui's reading of a specification repeats gpus and mics among the features.
		if gpus := "gpus=" + strconv.Itoa(c.GPUs); c.GPUs > 0 && !slices.Contains(c.Features, gpus) {
			words = append(words, gpus)
		}
		if mics := "mics=" + strconv.Itoa(c.MICs); c.MICs > 0 && !slices.Contains(c.Features, mics) {
			words = append(words, mics)
		}
		parts[i] = strings.Join(append(words, c.Features...), ":")
	}
	return strings.Join(parts, "+")
}
